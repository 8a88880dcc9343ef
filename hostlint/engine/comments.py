"""A file's ignore comments: which findings they hide, and what to tell the user of those that hide none."""

from collections.abc import Iterator, Sequence

from hostlint.engine.outcome import UNUSED_SUPPRESSION
from hostlint.errors import suggestion
from hostlint.findings import Finding, Identity, Related, RuleInfo
from hostlint.source.suppressions import Suppression


class Comments:
    def __init__(self, suppressions: Sequence[Suppression], rules: Sequence[RuleInfo]) -> None:
        self.suppressions = suppressions
        self.codes = (
            {word: rule.code for rule in rules for word in (rule.code, rule.name)} if suppressions else {}
        )
        self.used: set[tuple[Suppression, str]] = set()

    def hide(self, finding: Finding) -> bool:
        hits = {
            (comment, word)
            for comment in self.suppressions
            if comment.covers(finding.location) or comment.location == finding.location
            for word in comment.rules
            if self.codes.get(word) == finding.code and not comment.is_foreign
        }
        self.used |= hits
        return bool(hits)

    def unused(self, path: str, judged: frozenset[str], findings: Sequence[Finding]) -> Iterator[Finding]:
        """Yields a finding for each comment that hides nothing. It may be meant for one of `findings`."""
        for comment in self.suppressions:
            unknown = [word for word in comment.rules if word not in self.codes]
            idle = [word for word in comment.rules if self.codes.get(word) in judged - {UNUSED_SUPPRESSION}]
            idle = [word for word in idle if (comment, word) not in self.used]
            related: tuple[Related, ...] = ()
            if comment.is_foreign:
                if not idle:
                    continue
                ours = f"`# hostlint: ignore[{', '.join(idle)}]`"
                message = f"This comment is for another linter and hides nothing here: write {ours}"
                help = "Put that at the end of the finding's statement, or on the line above it"
            elif not comment.rules:
                message = "This ignore comment names no rule"
                help = "Write `# hostlint: ignore[CODE] -- reason`"
            elif unknown:
                message = f"This ignore comment names the unknown rule `{unknown[0]}`"
                help = "Correct it" + (
                    suggestion(unknown[0], self.codes) or "; `hostlint rule` lists the rules"
                )
            elif not idle:
                continue
            elif meant := _meant_by(comment, path, {self.codes[word] for word in idle}, findings):
                message = f"This comment is on a line that explains {meant.code}, not where that is reported"
                help = f"Write `# hostlint: ignore[{meant.code}]` on or above the line of the finding"
                related = (
                    Related(
                        f"{meant.code} is reported here", meant.filename, meant.location, meant.end_location
                    ),
                )
            else:
                message = f"This comment ignores {', '.join(idle)}, but there is no such finding here"
                help = (
                    "Remove the comment" if len(idle) == len(comment.rules) else "Remove that from the list"
                )
            where = path, comment.location, comment.end_location
            identity = Identity("", ",".join(comment.rules), "")
            yield Finding(
                UNUSED_SUPPRESSION,
                "unused-suppression",
                "warning",
                message,
                help,
                *where,
                related,
                identity=identity,
            )


def _meant_by(
    comment: Suppression, path: str, codes: set[str], findings: Sequence[Finding]
) -> Finding | None:
    """Returns the first finding of these rules that has a related place under a comment."""
    candidates = (
        finding
        for finding in findings
        if finding.code in codes
        and any(place.filename == path and comment.covers(place.location) for place in finding.related)
    )
    return min(candidates, key=Finding.order, default=None)
