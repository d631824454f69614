# Every hook runs on every commit, since pre-commit's file filters miss one that only deletes, and a
# change to the code can make a citation false.

- id: aas-check-installed
  name: aas check
  description: Checks the citations of Markdown files against the staged code, with the `aas` on the PATH.
  entry: aas check --staged
  args: [.]
  language: system
  always_run: true
  pass_filenames: false

- id: aas-check
  name: aas check
  description: Checks the citations of Markdown files against the staged code, with an `aas` that is compiled on first use.
  entry: aas check --staged
  args: [.]
  language: rust
  always_run: true
  pass_filenames: false

- id: aas-verify-installed
  name: aas verify
  description: Verifies what is being committed, with the `aas` on the PATH, such as a wheel's.
  entry: aas verify --staged
  language: system
  always_run: true
  pass_filenames: false

- id: aas-verify
  name: aas verify
  description: Verifies what is being committed, with an `aas` that is compiled on first use.
  entry: aas verify --staged
  language: rust
  always_run: true
  pass_filenames: false
