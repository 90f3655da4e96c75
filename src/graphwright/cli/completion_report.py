"""A completion as the command prints it. Apart from the command, because importing it loads LangChain."""

from graphwright.agent.complete import Completion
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
    trust = result.trust
    if trust.measured:
        say = "so it counts in the confidences" if trust.weight else "which may be chance, so the ranker's order stands"
        standing = f"On {trust.reviews} test links its verdict had an AUC of {trust.auc:.2f}, {say}."
    else:
        standing = "Its verdict stands unmeasured, because there were too few links to test it on."
    entries += ["", f"Reviewed by {result.model}. {standing}", *filter(None, [result.note])]
    if result.output:
        entries.append(f"Wrote {result.output}.")
    elif result.applied and result.added:
        entries.append("They are in the store; `undo` takes them out.")
    else:
        entries.append("Nothing was changed." + (" Use --output or --apply to keep these." if result.added else ""))
    verb = "Added" if result.applied else "Would add"
    return Lines(f"{verb} {counted(len(result.added), 'link')}{':' if result.added else '.'}", entries)
