"""The words that ask for the sizes which depend on the data, for a model of any format."""

from collections.abc import Mapping

from npusweep.frontend.loading.input_shapes import as_yaml_key

_GIVE_SAMPLES = "Give real inputs as `samples: FILE.npz` in the model's entry, or with `--samples FILE.npz`."


def request_text(subjects: str, entries: Mapping[str, str], about_samples: str | None) -> str:
    """`entries` has a shape to fill in for each key of `sizes`. `about_samples` says why samples failed."""
    line = ", ".join(f"{as_yaml_key(key)}: {shape}" for key, shape in entries.items())
    return (
        f"{subjects} {'depends' if len(entries) == 1 else 'depend'} on the data, and nothing gives a bound, "
        f"so there is no figure. {about_samples or _GIVE_SAMPLES} Or, with numbers for the capitals, "
        f"add `sizes: {{{line}}}` to the model's entry in the sweep file."
    )
