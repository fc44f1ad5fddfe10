"""What a result may be said to have found, in the words of the report and the command."""

from autok.profile.wording import counted
from autok.result import Result


def rating(result: Result) -> str:
    """A few words to go beside K."""
    if not result.searched:
        return "no groups looked for"
    return f"{'no' if result.structure == 'none' else result.structure} structure"


def finding(result: Result) -> str:
    """A sentence or two on how to read the clusters."""
    if not result.searched:
        return "The rows were kept together, so this says nothing of whether they form groups."
    if result.k == 1:
        offer = " To divide the rows all the same, see the alternatives." * bool(result.alternatives)
        return f"No natural groups were found.{offer}"
    if result.structure == "none":
        return "No natural groups were found: these segments are only a handy way to divide the rows."
    if result.structure == "weak":
        if result.method == "auto":
            return (
                "No clear gaps divide the rows: read these as segments of a continuum, not as natural groups."
            )
        if not result.separating_columns:
            return "The silhouette is low, as is usual for texts and embeddings: judge by the typical rows."
        return (
            "The silhouette is low: unless the scatter shows them apart, read these as segments, not groups."
        )
    if any(note.code == "k_max_reached" for note in result.notes):
        return "The groups are distinct, but there may be more of them than k_max allows."
    if result.structure == "moderate":
        return "The groups are distinct, though some rows lie between them."
    return "The rows fall into clearly separate groups."


def alternative_name(result: Result, k: int) -> str:
    """Where no groups were found, any division of the rows is a segmentation."""
    return counted(k, "segment" if result.structure == "none" and k > 1 else "cluster")
