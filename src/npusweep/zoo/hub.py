"""Download a model, with its external weights, from the Hugging Face Hub."""

from http import HTTPStatus
from pathlib import Path, PurePosixPath

from npusweep.config.model_sources import HubFile
from npusweep.errors import ModelError
from npusweep.zoo.files import may_have_external_weights

_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class HubUnreachableError(ModelError):
    """The network or the Hub failed, so the same request may succeed later."""


def download(source: HubFile) -> Path:
    """The model's file in the Hub client's cache. Raises `ModelError`."""
    try:
        from huggingface_hub import cached_assets_path, hf_hub_download
    except ImportError:
        raise ModelError(f"{source}: needs the hub extra: pip install 'npusweep[hub]'.") from None

    file = PurePosixPath(source.file)
    fetching = file
    try:
        path = Path(hf_hub_download(source.repository, str(file), revision=source.revision))
        weight_files = _weight_files_to_fetch(path)
        if not weight_files:
            return path
        # The cache holds links that lead out of the model's folder, which onnx refuses for weights.
        commit = path.parents[len(file.parts) - 1].name
        folder = cached_assets_path("npusweep", source.repository, commit)
        for fetching in (file, *(file.parent / name for name in weight_files)):
            hf_hub_download(source.repository, str(fetching), revision=commit, local_dir=folder)
        return folder / file
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    except Exception as error:  # the client's errors share no base class
        raise _download_error(source, str(fetching), error) from None


def _weight_files_to_fetch(path: Path) -> list[PurePosixPath]:
    """The model's external weight files. Any outside its folder is skipped here, and refused by `load`."""
    if not may_have_external_weights(path.read_bytes()):
        return []
    from npusweep.zoo.external_weights import weight_locations
    from npusweep.zoo.onnx_file import deserialize, read_proto

    names = map(PurePosixPath, weight_locations(deserialize(read_proto(path))))
    return [name for name in names if not name.is_absolute() and ".." not in name.parts]


def _download_error(source: HubFile, file: str, error: Exception) -> ModelError:
    from huggingface_hub import errors

    # The client reports any failure of its first request as a cache miss, with the real error as the cause.
    missed = isinstance(error, errors.LocalEntryNotFoundError)
    cause = error.__cause__ or error if missed else error
    permanent = {
        errors.GatedRepoError: "the repository is gated; accept its terms on the Hub and set HF_TOKEN.",
        errors.RepositoryNotFoundError: "there is no such repository, or it is private and needs HF_TOKEN.",
        errors.RevisionNotFoundError: f"the repository has no revision '{source.revision}'.",
        errors.RemoteEntryNotFoundError: f"the repository has no file '{file}'.",
        errors.OfflineModeIsEnabled: f"'{file}' is not in the cache, and HF_HUB_OFFLINE is set.",
    }
    for kind, text in permanent.items():
        if isinstance(cause, kind):
            return ModelError(f"{source}: {text}")
    if isinstance(cause, errors.HfHubHTTPError):
        status = cause.response.status_code
        retryable = status >= HTTPStatus.INTERNAL_SERVER_ERROR or status in _WORTH_RETRYING
        reason = f"the Hub answered with status {status}"
    else:
        # A malformed name, a full disk and a folder that can't be written are not mended by a retry.
        is_local = isinstance(cause, ValueError) or (type(cause) is OSError and cause.errno is not None)
        retryable = not is_local and not isinstance(cause, PermissionError | errors.FileMetadataError)
        reason = f"{type(cause).__name__}: {' '.join(str(cause).split()).rstrip('.')}"
    return (HubUnreachableError if retryable else ModelError)(f"{source}: can't download '{file}': {reason}.")
