name: hostlint
description: Annotate a pull request with the Python bugs that pass a green test suite and fail in production.
branding:
  icon: check-circle
  color: blue

inputs:
  command:
    description: "`check`, or `compat` to find what an upgrade of a dependency would break."
    default: check
  args:
    description: The command's paths, names and flags, quoted as in a shell. Nothing in them is expanded or run.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  python-version:
    description: The Python that runs hostlint, 3.11 or later. The job's own Python stays as it is.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # The project's cache counts only with the secret that signed it, which is kept outside the checkout.
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: |
          **/.hostlint_cache
          ${{ runner.temp }}/hostlint-cache
        key: hostlint-${{ runner.os }}-${{ github.job }}-${{ inputs.command }}-${{ github.sha }}
        restore-keys: hostlint-${{ runner.os }}-${{ github.job }}-${{ inputs.command }}-

    - shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        HOSTLINT_PYTHON: ${{ steps.python.outputs.python-path }}
        HOSTLINT_COMMAND: ${{ inputs.command }}
        HOSTLINT_ARGS: ${{ inputs.args }}
        HOSTLINT_CACHE_DIR: ${{ runner.temp }}/hostlint-cache
      run: '"$HOSTLINT_PYTHON" -P "$GITHUB_ACTION_PATH/tools/github_action.py"'

    - if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: |
          **/.hostlint_cache
          ${{ runner.temp }}/hostlint-cache
        key: ${{ steps.cache.outputs.cache-primary-key }}
