"""Detect which of a run's new models are an earlier run's models under another name."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, get_args

from npusweep.ir.llm import Phase
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import PairKey

# A function of a run and a model's name. Two models match if it gives both the same key, other than None.
_ModelMatchKey = Callable[[Manifest, str], Hashable | None]


class Rename(NamedTuple):
    """The earlier name of a model."""

    old_name: str
    # Whether the only evidence is that one model appeared and one disappeared.
    is_guess: bool

    def old_key(self, key: PairKey) -> PairKey:
        return self.old_name, key[1], key[2]

    @property
    def note(self) -> str:
        if self.is_guess:
            return f"taken to replace {self.old_name}, the only model that is gone"
        return f"renamed from {self.old_name}, which has the same content"


def find_renames(before: Manifest, after: Manifest) -> dict[str, Rename]:
    """Return the renamed models, by their new names.

    Models are matched by content. If exactly one new model and one missing model remain, the new model is
    guessed to replace the missing one.
    """
    old, new = ({row.model for row in run.results} for run in (before, after))
    gone, came = old - new, new - old
    match_keys: list[tuple[_ModelMatchKey, bool]] = [
        (_content_and_settings, False),
        (_content, False),
        (lambda _, name: _phase(name), True),
    ]
    renames = {}
    for match_key, is_guess in match_keys:
        candidates = _with_unique_key(before, gone, match_key)
        for kind, name in _with_unique_key(after, came, match_key).items():
            if kind in candidates:
                renames[name] = Rename(candidates[kind], is_guess)
                gone.remove(candidates[kind])
                came.remove(name)
    return renames


def _with_unique_key(run: Manifest, names: Iterable[str], match_key: _ModelMatchKey) -> dict[Hashable, str]:
    """Return the models whose match key no other of the `names` shares, by that key."""
    groups = defaultdict(list)
    for name in names:
        groups[match_key(run, name)].append(name)
    return {kind: group[0] for kind, group in groups.items() if kind is not None and len(group) == 1}


def _phase(name: str) -> str:
    """Return the phase that ends a language model's name, or "". Only models of one phase can match."""
    return next((phase for phase in get_args(Phase) if name.endswith(f"/{phase}")), "")


def _content(run: Manifest, name: str) -> Hashable | None:
    content = run.model_hashes.get(name)
    return content and (content, _phase(name))


def _content_and_settings(run: Manifest, name: str) -> Hashable | None:
    """Return a match key that also tells apart entries that load the same file with different settings."""
    content = _content(run, name)
    return content and (content, frozenset(run.settings_hashes.get(name, {}).items()))
