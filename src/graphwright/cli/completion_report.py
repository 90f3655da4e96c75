"""A completion as the command prints it. Apart from the command, because importing it loads LangChain."""

from graphwright.completion.complete import Completion
from graphwright.graph.text_safety import one_line
from graphwright.operations.findings import counted
from graphwright.tools.lines import Lines, arrow, lines_of


class CompletionReport(Completion):
    output: str | None


@lines_of.register
def _completion(result: CompletionReport) -> Lines:
    entries = [f"{link.confidence:.2f}  {arrow(link)}\n      {one_line(link.reason)}" for link in result.added]
    if result.rejected:
        entries += ["Not added:", *(f"      {arrow(link)}: {one_line(link.reason)}" for link in result.rejected)]
    entries += ["", _outlook(result), _standing(result), *filter(None, [result.note])]
    if result.output:
        entries.append(f"Wrote {result.output}.")
    elif result.applied and result.added:
        entries.append("They are in the store; `undo` takes them out.")
    else:
        entries.append("Nothing was changed." + (" Use --output or --apply to keep these." if result.added else ""))
    verb = "Added" if result.applied else "Would add"
    return Lines(f"{verb} {counted(len(result.added), 'link')}{':' if result.added else '.'}", entries)


def _outlook(result: Completion) -> str:
    if result.added:
        return f"Expect about {result.expected_right:g} of {len(result.added):,} to be right."
    if result.min_confidence is None:
        return "No link is left that could be added."
    return f"No missing link has a confidence of {result.min_confidence:g} or more. `suggest` lists the likeliest."


def _standing(result: Completion) -> str:
    trust = result.trust
    if trust.measured:
        say = "helped, so it counts in the confidences" if trust.weight else "did not help, so it had no say"
        return f"Tested on {trust.hidden} hidden links, {result.model} {say}."
    if any(link.verdict or link.proposed_by == "model" for link in (*result.added, *result.rejected)):
        return f"There were too few links to test {result.model} on, so it could change only the order."
    return "The language model had no say: the nodes have no names that it could know, or too few links to test it on."
