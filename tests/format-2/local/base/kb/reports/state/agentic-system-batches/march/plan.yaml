units:
  - {id: a, system: a, git: ../source}
  - {id: b, system: b, git: ../source}
