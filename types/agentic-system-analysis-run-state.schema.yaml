# Which values go with which `run-status` is the engine's rule, and is not repeated here.
properties:
  frontmatter:
    required: [run-id, system, run-status, result-disposition, source, result, generated-review, failure]
    additionalProperties: false
    properties:
      type: true
      description: true
      run-id: {type: string}
      system: {type: string, minLength: 1}
      run-status: {enum: [running, complete, failed]}
      result-disposition: {enum: [complete, blocked, out-of-scope, null]}
      source:
        type: [object, "null"]
        required: [kind, identity, revision, path, sha256]
        additionalProperties: false
        properties:
          kind: {enum: [git, capture]}
          identity: {type: string, minLength: 1}
          revision: {type: string, minLength: 1}
          path: {type: string}
          sha256: {type: [string, "null"], format: sha256}
      result: &output
        type: [object, "null"]
        required: [path, sha256]
        additionalProperties: false
        properties:
          path: {type: string}
          sha256: {type: string, format: sha256}
      generated-review: *output
      failure: {type: [string, "null"]}
