name: aas verify
description: Installs aas, verifies a knowledge base, and writes what changed to the job's summary.

inputs:
  version:
    description: The release to install, such as v0.1.0. By default it is this action's own version.
    default: ""
  archive:
    description: A release archive on the runner, to install in place of a download.
    default: ""
  verify:
    description: With "false", only puts aas on the PATH.
    default: "true"
  directory:
    description: The root of the knowledge base.
    default: "."
  since:
    description: The commit to compare with. By default it is the base of the pull request.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  fetch:
    description: Whether to fetch the sources, and fail if that of a new review cannot be had.
    default: "true"
  strict:
    description: Whether warnings fail too.
    default: "false"
  shard:
    description: This job's share of the work, as I/N.
    default: "1/1"

runs:
  using: composite
  steps:
    - name: Install aas
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/install.sh"'
      env:
        AAS_VERSION: ${{ inputs.version }}
        AAS_ARCHIVE: ${{ inputs.archive }}
        AAS_REPOSITORY: ${{ github.action_repository }}

    - name: Verify the knowledge base
      if: inputs.verify != 'false'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/verify.sh"'
      env:
        AAS_DIRECTORY: ${{ inputs.directory }}
        AAS_SINCE: ${{ inputs.since }}
        AAS_FETCH: ${{ inputs.fetch }}
        AAS_STRICT: ${{ inputs.strict }}
        AAS_SHARD: ${{ inputs.shard }}
