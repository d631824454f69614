- id: aas-verify
  name: aas verify
  description: Checks that every generated review still rests on its exact retained result.
  entry: aas verify --published
  language: rust
  files: (^|/)(kb/|aas\.yaml$)
  pass_filenames: false
