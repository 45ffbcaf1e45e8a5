"""Reads the image files that a column of paths names. A relative path starts in the project directory."""

from pathlib import Path
from typing import TYPE_CHECKING

from trainset.errors import TrainsetError, require_extra

if TYPE_CHECKING:  # Pillow is an extra, which a column with no images does not need.
    from PIL import Image


def is_image_file(path: str) -> bool:
    """Reads only the file's header."""
    if not Path(path).is_file():
        return False
    with require_extra("images"):
        from PIL import Image
    try:
        with Image.open(path):
            return True
    except Image.DecompressionBombError:
        return True
    except OSError, ValueError:
        return False


def check_image_exists(path: str | Path, column: str, row: str) -> None:
    """`row` names the row in the error, as `tables.describe_row` does."""
    if not Path(path).is_file():
        raise TrainsetError(
            f"there is no file {Path(path).absolute()}, which {column} names in {row}. "
            "Correct the path, or make it null."
        )


def load_image(path: str | Path, column: str, row: str, mode: str | None = "RGB") -> Image.Image:
    """The image, upright, in `mode`: "RGB" or "L", with transparent pixels white, or None for L, RGB or RGBA as stored.

    Its `format` is that of the file.
    """
    with require_extra("images"):
        from PIL import Image, ImageOps

    check_image_exists(path, column, row)
    try:
        with Image.open(path) as stored:
            if stored.mode.startswith(("I", "F")):
                raise TrainsetError(
                    f"{path}, which {column} names in {row}, has more than 8 bits a channel. Convert it to 8 bits."
                )
            stored_mode = "RGBA" if stored.has_transparency_data else "L" if stored.mode in ("1", "L") else "RGB"
            image = ImageOps.exif_transpose(stored).convert(stored_mode)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise TrainsetError(
            f"cannot read {path}, which {column} names in {row}, as an image ({error}). "
            "Replace the file, or make the path null."
        ) from error
    if mode and image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    image = image.convert(mode) if mode else image
    image.format = stored.format
    return image
