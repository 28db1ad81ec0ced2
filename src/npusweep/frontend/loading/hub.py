"""Download a model, with its external weights, from the Hugging Face Hub."""

import warnings
from dataclasses import dataclass, replace
from http import HTTPStatus
from pathlib import Path, PurePosixPath

from npusweep.errors import ModelError
from npusweep.frontend.loading.files import may_have_external_weights
from npusweep.frontend.loading.model_sources import HubFile

_WORTH_RETRYING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)


class HubUnreachableError(ModelError):
    """The network or the Hub failed, so the same request may succeed later."""


@dataclass(frozen=True)
class HubCopy:
    """A model file in the Hub client's cache. `note` is set if the copy may be out of date, and says why."""

    path: Path
    commit: str
    note: str | None = None


def download(source: HubFile) -> Path:
    """Download a model with `fetch` and return its path. Issue a warning if the copy may be out of date."""
    copy = fetch(source)
    if copy.note:
        warnings.warn(f"{source}: {copy.note}", stacklevel=2)
    return copy.path


def fetch(source: HubFile) -> HubCopy:
    """Download a model and its external weights, unless they are cached. Raise `ModelError` on failure."""
    try:
        from huggingface_hub import cached_assets_path, hf_hub_download
    except ImportError:
        raise ModelError(f"{source}: needs the hub extra: pip install 'npusweep[hub]'.") from None

    file = PurePosixPath(source.file)
    fetching = file
    try:
        copy = _model_file(source)
        weight_files = _weight_files_to_fetch(copy.path)
        if all((copy.path.parent / name).is_file() for name in weight_files):
            return copy
        # The Hub's cache holds symbolic links, which onnx refuses as external weights. So download the model
        # and its weights as regular files, which other tools can read too.
        folder = cached_assets_path("npusweep", source.repository, copy.commit)
        for fetching in (file, *(file.parent / name for name in weight_files)):
            hf_hub_download(source.repository, str(fetching), revision=copy.commit, local_dir=folder)
        return replace(copy, path=folder / file)
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    except Exception as error:  # the client's errors share no base class
        raise _download_error(source, str(fetching), error) from None


def _model_file(source: HubFile) -> HubCopy:
    """Return the model file from the cache, downloading it if it is missing or the Hub has a newer commit.

    The Hub's client silently uses a cached copy when it can't reach the Hub. So if there is a cached copy, we
    ask the Hub for the newest commit ourselves, and add a note if that fails.
    """
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_download, hf_hub_url

    file = PurePosixPath(source.file)

    def copy_of(*, local_files_only: bool) -> HubCopy:
        path = Path(
            hf_hub_download(
                source.repository, str(file), revision=source.revision, local_files_only=local_files_only
            )
        )
        return HubCopy(path, commit=path.parents[len(file.parts) - 1].name)

    def stale(copy: HubCopy, cause: str) -> HubCopy:
        return replace(copy, note=f"the cached copy of commit {copy.commit[:12]} was used, because {cause}.")

    try:
        cached = copy_of(local_files_only=True)
    except errors.LocalEntryNotFoundError:
        return copy_of(local_files_only=False)
    if cached.commit == source.revision:
        return cached
    try:
        url = hf_hub_url(source.repository, str(file), revision=source.revision)
        newest = get_hf_file_metadata(url).commit_hash
    except (errors.RemoteEntryNotFoundError, errors.RevisionNotFoundError):
        raise
    except errors.OfflineModeIsEnabled:
        return stale(cached, "HF_HUB_OFFLINE is set")
    except Exception as error:
        return stale(cached, _reason(error))
    if newest == cached.commit:
        return cached
    copy = copy_of(local_files_only=False)
    return stale(copy, "the newest commit could not be downloaded") if copy.commit == cached.commit else copy


def _weight_files_to_fetch(path: Path) -> list[PurePosixPath]:
    """Return the model's external weight files, except any outside its folder, which `load` will refuse."""
    if not may_have_external_weights(path.read_bytes()):
        return []
    from npusweep.frontend.loading.external_weights import weight_locations
    from npusweep.frontend.loading.onnx_file import deserialize, read_proto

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
    else:
        # Retrying can't fix a malformed name, a full disk or a folder that can't be written.
        is_local = isinstance(cause, ValueError) or (type(cause) is OSError and cause.errno is not None)
        retryable = not is_local and not isinstance(cause, PermissionError | errors.FileMetadataError)
    text = f"{source}: can't download '{file}': {_reason(cause)}."
    return (HubUnreachableError if retryable else ModelError)(text)


def _reason(error: BaseException) -> str:
    from huggingface_hub.errors import HfHubHTTPError

    if isinstance(error, HfHubHTTPError):
        return f"the Hub answered with status {error.response.status_code}"
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}"
