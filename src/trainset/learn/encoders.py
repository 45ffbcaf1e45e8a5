"""Pretrained encoders of texts and images, from the Hugging Face Hub or a directory."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trainset.errors import TrainsetError, format_error_line, require_extra

DEFAULT_ENCODERS = {"text": "sentence-transformers/all-MiniLM-L6-v2", "image": "facebook/dinov2-small"}
PROBE_TEXT = "The same words must give the same vector."

type EncodeFunction = Callable[[Sequence[Any]], Any]


@dataclass(frozen=True)
class Encoder:
    """`kind` is text or image. PyTorch and the weights are loaded by the first call of `encode`."""

    name: str
    kind: str

    @cached_property
    def version(self) -> str:
        """A checksum of a directory's files, or else the commit on the Hub."""
        directory = Path(self.name)
        if directory.is_dir():
            return _compute_directory_checksum(directory)
        with require_extra("embeddings"):
            from huggingface_hub import resolve_revision
            from huggingface_hub.errors import RepositoryNotFoundError, RevisionResolutionError

        # sentence-transformers accepts the names of its own models without their owner.
        owners = ["sentence-transformers/", ""] if self.kind == "text" and "/" not in self.name else [""]
        for owner in owners:
            try:
                return str(resolve_revision(owner + self.name))
            except (OSError, ValueError, RepositoryNotFoundError, RevisionResolutionError) as error:
                cause = error
        raise self._build_load_error(cause) from cause

    def encode(self, inputs: Sequence[Any]) -> NDArray[np.float32]:
        """A row for each text, or for each Pillow image."""
        return np.asarray(self._encode_function(inputs), np.float32)

    def compute_probe(self) -> list[float]:
        """The vector of a fixed input. Unlike `version`, it changes only when the encoder's vectors do."""
        if self.kind == "text":
            return list(self.encode([PROBE_TEXT])[0].tolist())
        with require_extra("embeddings"):
            from PIL import Image
        return list(self.encode([Image.radial_gradient("L").convert("RGB")])[0].tolist())

    @cached_property
    def _encode_function(self) -> EncodeFunction:
        try:
            return _load_text_encoder(self.name) if self.kind == "text" else _load_image_encoder(self.name)
        except (OSError, ValueError, ImportError) as error:
            raise self._build_load_error(error) from error

    def _build_load_error(self, cause: Exception) -> TrainsetError:
        return TrainsetError(
            f"cannot load the {self.kind} encoder {self.name}. Pass a Hugging Face model for {self.kind}s, or its "
            f"directory, as --encoder. Cause: {format_error_line(cause)[:300]}"
        )


def _compute_directory_checksum(directory: Path) -> str:
    """Hidden files, such as those of Git, do not count."""
    checksum = hashlib.sha256()
    for path in sorted(path.relative_to(directory) for path in directory.rglob("*") if path.is_file()):
        if not any(part.startswith(".") for part in path.parts):
            with (directory / path).open("rb") as file:
                checksum.update(path.as_posix().encode() + hashlib.file_digest(file, "sha256").digest())
    return checksum.hexdigest()


def _silence_transformers() -> None:
    with require_extra("embeddings"):
        from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()


def _load_text_encoder(name: str) -> EncodeFunction:
    with require_extra("embeddings"):
        from sentence_transformers import SentenceTransformer

    _silence_transformers()
    network = SentenceTransformer(name)
    if not network.supports("text"):
        raise ValueError("it does not read text")
    # A multimodal model would open a bare string that looks like the path or URL of an image.
    is_multimodal = len(network.modalities) > 1
    return lambda texts: network.encode(
        [{"text": text} for text in texts] if is_multimodal else list(texts), show_progress_bar=False
    )


def _load_image_encoder(name: str) -> EncodeFunction:
    with require_extra("embeddings"):
        import torch
        from transformers import AutoImageProcessor, AutoModel

    _silence_transformers()
    # The default backend depends on whether torchvision is installed, and the two resize differently.
    processor = AutoImageProcessor.from_pretrained(name, backend="pil")
    network, loading_info = AutoModel.from_pretrained(name, dtype=torch.float32, output_loading_info=True)
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    forward = getattr(network.to(device), "get_image_features", network)
    # A classifier's checkpoint may lack the pooler, whose weights are then random and differ between runs.
    has_pooler = not any("pooler" in key for key in loading_info["missing_keys"])

    def encode_images(images: Sequence[Any]) -> Any:
        inputs = processor(images=list(images), return_tensors="pt")
        with torch.inference_mode():
            output = forward(**inputs.to(device))
        pooled = output.get("pooler_output") if has_pooler else None
        return (output.last_hidden_state[:, 0] if pooled is None else pooled).flatten(1).cpu().numpy()

    return encode_images
