# Copy to .github/workflows/accord.yml, and point `uses` at your organisation's copy of Accord.
# Require both jobs in branch protection: GitHub counts a skipped job as a success.
name: Accord

on: [pull_request, merge_group]

permissions: {}

concurrency:
  group: accord-${{ github.event.pull_request.number || github.ref }}
  cancel-in-progress: true

jobs:
  # Red here means that there is no verdict.
  run:
    name: review could run
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write
    outputs:
      outcome: ${{ steps.accord.outputs.outcome }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: accord
        uses: YOUR-ORG/accord@COMMIT
        with:
          workers: ${{ vars.ACCORD_WORKERS }}
          max-cost: "3"
          comment: "true"
          fail-on-rejection: "false"
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  # Red here means a blocking finding, or a question for a person. It is skipped when the review could not run.
  verdict:
    name: no blocking finding
    needs: run
    runs-on: ubuntu-latest
    steps:
      - env:
          OUTCOME: ${{ needs.run.outputs.outcome }}
        run: |
          echo "The review's outcome: $OUTCOME"
          [ "$OUTCOME" = passed ]
