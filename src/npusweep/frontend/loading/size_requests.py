"""Write the message that asks the user for data-dependent sizes. ONNX and TFLite models share it."""

from collections.abc import Mapping

from npusweep.frontend.loading.input_shapes import as_yaml_key

_GIVE_SAMPLES = "Give real inputs as `samples: FILE.npz` in the model's entry, or with `--samples FILE.npz`."


def request_text(subjects: str, entries: Mapping[str, str], about_samples: str | None) -> str:
    """Return the message that asks for the sizes named in `subjects`.

    `entries` maps each key that the user should add to `sizes` to a shape with placeholders. `about_samples`
    says why the sample inputs did not give the sizes, and is None if there were no samples.
    """
    line = ", ".join(f"{as_yaml_key(key)}: {shape}" for key, shape in entries.items())
    return (
        f"{subjects} {'depends' if len(entries) == 1 else 'depend'} on the data, and nothing gives a bound, "
        f"so the model can't be timed. {about_samples or _GIVE_SAMPLES} Or add `sizes: {{{line}}}` to the "
        "model's entry in the sweep file, with numbers in place of the words in capitals."
    )
