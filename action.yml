name: Accord review
description: Review a pull request with three independent model seats, and seal a record of it.

inputs:
  workers:
    description: Worker specs, comma-separated, strongest first. Give their keys in the step's env.
    required: true
  goal:
    description: What the change must achieve. By default, what its commit messages say.
    default: ""
  range:
    description: A commit, A..B or A...B that is in the checkout. By default, the pull request or the push.
    default: ""
  check:
    description: A test command. It implies reproduce, and runs only on this repository's own branches.
    default: ""
  reproduce:
    description: Set to true to run each finding's script in the sandbox, on this repository's own branches.
    default: "false"
  max-calls:
    description: The most model calls to make.
    default: ""
  max-cost:
    description: The most dollars to spend.
    default: ""
  fail-on-rejection:
    description: Set to false to leave the verdict to a later job. A review that could not run always fails.
    default: "true"
  comment:
    description: Set to true to comment on the pull request, and to remember between pushes. Needs pull-requests write.
    default: "false"
  memory-key:
    description: A secret that signs the memory. By default, the variables in env whose names end in _API_KEY.
    default: ""
  token:
    description: Used to fetch the change and to read and post comments. The review itself never gets it.
    default: ${{ github.token }}

outputs:
  outcome:
    description: One of passed, comments, needs-human, rejected and could-not-run.
    value: ${{ steps.review.outputs.outcome || 'could-not-run' }}
  markdown:
    description: The path of the report.
    value: ${{ steps.review.outputs.markdown }}
  sarif:
    description: The path of the SARIF file. Empty unless the review ran.
    value: ${{ steps.review.outputs.sarif }}
  record:
    description: The path of the sealed record, for accord verify. Empty unless the review ran.
    value: ${{ steps.review.outputs.record }}

# Python runs with -I throughout, so that it imports nothing from the checkout.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install Accord
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # This Python is kept off the job's PATH. On a self-hosted runner it must then be told where its library is.
        cat > accord-python <<EOF
        #!/bin/sh
        export LD_LIBRARY_PATH="\${LD_LIBRARY_PATH:+\$LD_LIBRARY_PATH:}${PYTHON%/bin/*}/lib"
        exec "\${ACCORD_PYTHON:-$RUNNER_TEMP/accord-venv/bin/python}" -I "\$@"
        EOF
        chmod +x accord-python
        ACCORD_PYTHON="$PYTHON" ./accord-python -m venv accord-venv
        ./accord-python -m pip install --quiet --constraint "$GITHUB_ACTION_PATH/constraints.txt" "$GITHUB_ACTION_PATH"
    - id: fetch
      name: Fetch the change
      shell: bash
      env:
        INPUT_RANGE: ${{ inputs.range }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$RUNNER_TEMP/accord-python" "$GITHUB_ACTION_PATH/action/fetch.py"'
    - id: recall
      name: Recall the last push
      if: ${{ inputs.comment == 'true' }}
      shell: bash
      env:
        INPUT_MEMORY_KEY: ${{ inputs.memory-key }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$RUNNER_TEMP/accord-python" "$GITHUB_ACTION_PATH/action/recall.py"'
    - id: review
      name: Review
      shell: bash
      env:
        INPUT_RANGE: ${{ steps.fetch.outputs.range }}
        INPUT_WORKERS: ${{ inputs.workers }}
        INPUT_GOAL: ${{ inputs.goal }}
        INPUT_CHECK: ${{ inputs.check }}
        INPUT_REPRODUCE: ${{ inputs.reproduce }}
        INPUT_MEMORY: ${{ steps.recall.outputs.memory }}
        INPUT_MAX_CALLS: ${{ inputs.max-calls }}
        INPUT_MAX_COST: ${{ inputs.max-cost }}
        INPUT_FAIL_ON_REJECTION: ${{ inputs.fail-on-rejection }}
      run: '"$RUNNER_TEMP/accord-python" "$GITHUB_ACTION_PATH/action/review.py"'
    - name: Comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.review.outputs.markdown != '' }}
      shell: bash
      env:
        INPUT_MARKDOWN: ${{ steps.review.outputs.markdown }}
        INPUT_RESULT: ${{ steps.review.outputs.result }}
        INPUT_RANGE: ${{ inputs.range }}
        INPUT_MEMORY: ${{ steps.recall.outputs.memory }}
        INPUT_MEMORY_KEY: ${{ inputs.memory-key }}
        INPUT_TOKEN: ${{ inputs.token }}
      run: '"$RUNNER_TEMP/accord-python" "$GITHUB_ACTION_PATH/action/comment.py"'
    - name: Say that the review could not run
      if: ${{ failure() && steps.review.outputs.outcome == '' }}
      shell: bash
      run: echo "::error title=Accord could not run::Setting up failed. This is neither a pass nor a rejection."
