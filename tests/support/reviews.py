"""Replies that review seats might give, and a small change to give them about."""

from tests.support.shell import repository, write_files

BEFORE = """\
def total(prices, discount=0):
    if not prices:
        return 0
    return sum(prices) * (1 - discount)


def average(prices):
    if not prices:
        raise ValueError("no prices")
    return total(prices) / len(prices)
"""
AFTER = BEFORE.replace("(1 - discount)", "(1 + discount)")
CALLER = "from cart import total\n\nprint(total([10, 20], discount=0.5))\n"


def shop(folder):
    """A repository whose working tree gets the sign of a discount wrong, at cart.py:4."""
    repository(folder, {"cart.py": BEFORE, "main.py": CALLER})
    write_files(folder, {"cart.py": AFTER})
    return folder


def comment(**fields):
    return {
        "file": "cart.py",
        "line": 4,
        "quote": "sum(prices) * (1 + discount)",
        "problem": "A discount raises the price.",
        "remedy": "Subtract it.",
    } | fields


def defect(**fields):
    grounds = {
        "goal_term": "G1",
        "evidence": "total([10], 0.5) gives 15.",
        "trigger": "Any discount.",
        "trigger_actor": "untrusted",
        "trigger_path": "ordinary-operation",
        "recorded_occurrence": "none",
        "mechanism_family": "flipped sign",
    }
    return comment() | grounds | fields


def opinion(verdict="approve", *defects, comments=(), summary="Read it."):
    return {
        "summary": summary,
        "blocking_findings": list(defects),
        "comments": list(comments),
        "verdict": verdict,
    }


def ruling(ruling="upheld", **fields):
    cited = {"file": "cart.py", "line": 2, "quote": "if not prices:"}
    return {"evidence": "Traced it.", **cited, "ruling": ruling} | fields


def sees_the_bug(**fields):
    """A seat that rejects whenever its diff has the flipped sign."""
    line = "+    return sum(prices) * (1 + discount)"
    return lambda ask: opinion("reject", defect(**fields)) if line in ask.prompt else opinion()


def in_turn(*replies):
    """A seat that gives each reply in turn, and then keeps to the last."""
    left = list(replies)
    return lambda _: left.pop(0) if left[1:] else left[0]


SCRIPT = "python -c 'import cart; got = cart.total([10], 0.5); print(\"got\", got); assert got == 5'"
# Its line numbers are wrong, as a model's often are.
FIX = """\
--- a/cart.py
+++ b/cart.py
@@ -9,9 +9,9 @@
         return 0
-    return sum(prices) * (1 + discount)
+    return sum(prices) * (1 - discount)
"""
