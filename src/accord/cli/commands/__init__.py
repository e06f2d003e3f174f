"""One module for each verb or family of verbs."""

# Each module's commands, with their lines in `accord --help`. Listed here, so that a start imports only what it runs.
COMMANDS = {
    "decide": {"decide": "Put a question before an adversarial council."},
    "solve": {
        "solve": "Get a patch that Accord itself saw pass.",
        "apply": "Put a kept patch, or a review's fixes, in the working tree.",
        "undo": "Take an applied patch out of the working tree again.",
    },
    "plan": {"plan": "Have six isolated planners and a judge agree on one plan."},
    "review": {
        "review": "Put a code change before three independent reviewers.",
        "dismiss": "Rule that a review's finding shall not stand.",
    },
    "eval": {"eval": "Measure whether extra calls pay on your own questions."},
    "log": {"log": "List the latest runs, with their replies, rulings and total cost."},
    "records": {
        "reply": "Answer a run's questions, correct it, or challenge a finding.",
        "resume": "Go on with a run that stopped, paying for no stored reply again.",
        "show": "Show a run's report.",
        "export": "Print a run's sealed record, for anyone to verify.",
        "verify": "Check a record's seal, and recompute its result.",
        "sign": "Rule on a decision, as a linked record.",
        "delete": "Erase a run, with its text, from the ledger.",
    },
    "mcp": {"mcp": "Serve a coding agent over the Model Context Protocol."},
    "serve": {"serve": "Solve the tasks that `solve --batch --temporal` sends."},
    "setup": {
        "init": "Save your workers, make a signing key, and propose checks.",
        "doctor": "Find what would stop a run, and say how to mend it.",
        "info": "Show the version, paths, public key, workers and panels.",
    },
    "space": {
        "join": "Make a key, and create or claim a space on Spacebase1.",
        "scan": "List a space's pending intents with their routes, or enter one.",
        "post": "Leave a question in a space, for a watcher to answer.",
        "watch": "Answer a space's intents as they come, each once, under a cap.",
        "publish": "Confirm a live run's held posts, or send those that remain.",
    },
}
