"""Seeded, altered copies of the training images of a table."""

import hashlib
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from trainset.errors import TrainsetError, require_extra
from trainset.learn import coding, images, tables
from trainset.learn.tables import Names
from trainset.progress import progress
from trainset.warehouse import Warehouse

with require_extra("images"):
    from PIL import Image, ImageEnhance


@dataclass(frozen=True)
class Changes:
    """The most that a copy differs by. 0 turns a change off."""

    flip: float = 0.5  # the chance of a mirror image
    rotate: float = 15  # degrees either way
    crop: float = 0.2  # the share of each side that may be cut off
    scale: float = 0.1  # zoom in or out
    colour: float = 0.2  # brightness, contrast and saturation, up or down
    noise: float = 0.02  # standard deviation, as a share of the range

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            maximum = {"rotate": 180, "crop": 0.9, "scale": 0.9}.get(name, 1)
            if not 0 <= value <= maximum:
                raise TrainsetError(f"{name} is {value}. Write a number from 0 to {maximum}.")


def augment(
    warehouse: Warehouse,
    model: str,
    key: Names,
    column: str,
    folder: str | Path,
    copies: int = 2,
    changes: Changes | None = None,
    output: str | None = None,
    seed: int = 0,
) -> pa.Table:
    """Writes and returns `<model>_augmented`: every row, and `copies` more of each training row that has a path.

    A copy has its original's columns, the path of a new file in `folder`, `copy_number` from 1 and `is_synthetic`.
    """
    if copies < 1:
        raise TrainsetError(f"copies is {copies}. Write 1 or more.")
    output = output or f"{model}_augmented"
    tables.check_output(warehouse, output, model)
    key, [column] = (tables.find_columns(warehouse, model, names) for names in (key, column))
    model_columns = warehouse.column_names(warehouse.relation(model))
    rows = tables.read_rows(warehouse, model, key, model_columns).select(model_columns)
    if not coding.is_text(rows[column].type):
        raise TrainsetError(f"{column} is of type {rows[column].type}. Pass the column of image paths.")
    if "copy_number" in model_columns:
        raise TrainsetError(f"{model} has a column copy_number already. Rename it, or augment the original table.")
    originals = np.flatnonzero(tables.get_training_mask(rows, model) & np.asarray(rows[column].is_valid()))
    paths = rows[column].cast(pa.string()).to_pylist()
    for row in originals:
        images.check_image_exists(paths[row], column, tables.describe_row(rows, key, int(row)))
    Path(folder).mkdir(parents=True, exist_ok=True)
    keys = rows.select(key).to_pylist()

    def copy_row(row: int) -> list[str]:
        names = [repr((seed, [str(value) for value in keys[row].values()], number)) for number in range(copies)]
        image = images.load_image(paths[row], column, tables.describe_row(rows, key, row), mode=None)
        return _write_copies(image, Path(paths[row]), Path(folder), names, changes or Changes())

    with ThreadPoolExecutor() as pool:
        for copy_paths in progress(pool.map(copy_row, originals), "Augmenting", len(originals), "image"):
            paths += copy_paths
    numbers = np.r_[np.zeros(len(rows), int), np.tile(np.arange(1, copies + 1), len(originals))]
    result = rows.take(np.r_[np.arange(len(rows)), originals.repeat(copies)])
    result = result.set_column(model_columns.index(column), column, pa.array(paths, pa.string()))
    synthetic = (numbers > 0) | tables.is_synthetic(result)
    result = result.select([name for name in model_columns if name != "is_synthetic"])
    result = result.append_column("copy_number", pa.array(numbers)).append_column("is_synthetic", pa.array(synthetic))
    warehouse.write(output, result)
    return result


def _write_copies(image: Image.Image, source: Path, folder: Path, names: list[str], changes: Changes) -> list[str]:
    """A file is named for all that decides its content, so one that exists is kept, and no file is ever overwritten."""
    lossy = image.format in ("JPEG", "MPO")
    content = hashlib.sha256(image.tobytes()).hexdigest()
    paths = []
    for name in names:
        rng = np.random.default_rng(list(hashlib.sha256(name.encode()).digest()))
        digest = hashlib.sha256(f"{name}{changes}{image.size}{content}".encode()).hexdigest()
        path = folder / f"{source.stem[:40]}_{digest[:20]}.{'jpg' if lossy else 'png'}"
        if not path.exists():
            _save_atomically(alter(image, changes, rng), path)
        paths.append(str(path))
    return paths


def _save_atomically(image: Image.Image, path: Path) -> None:
    """An interrupted run must not leave a truncated file at `path`, since the next run would keep it."""
    with TemporaryDirectory(prefix=".trainset_", dir=path.parent) as directory:
        temporary_path = Path(directory, path.name)
        image.save(temporary_path, quality=95, compress_level=1)
        temporary_path.replace(path)


def alter(image: Image.Image, changes: Changes, rng: np.random.Generator) -> Image.Image:
    """A changed copy, of the same size and mode."""
    image = image.transform(
        image.size,
        Image.Transform.AFFINE,
        _sample_affine_transform(image.size, changes, rng),
        Image.Resampling.BILINEAR,
    )
    for enhancer in (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color):
        image = enhancer(image).enhance(1 + changes.colour * rng.uniform(-1, 1))
    pixels = np.array(image, np.float32)
    colours = pixels[..., :3] if image.mode == "RGBA" else pixels
    colours += rng.standard_normal(colours.shape, np.float32) * (255 * changes.noise * rng.random())
    return Image.fromarray(pixels.round().clip(0, 255).astype(np.uint8))


def _sample_affine_transform(size: tuple[int, int], changes: Changes, rng: np.random.Generator) -> list[float]:
    """One map from new pixels to old for flip, turn, crop and zoom, so that the image is resampled only once."""
    mirror = -1 if rng.random() < changes.flip else 1
    angle = math.radians(changes.rotate * rng.uniform(-1, 1))
    crop_share = 1 - changes.crop * rng.random()
    zoom = 1 + changes.scale * rng.uniform(-1, 1)
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    linear = rotation * [mirror, 1] * crop_share / zoom
    centre = np.array(size) / 2
    shift = centre * (1 + (1 - crop_share) * rng.uniform(-1, 1, 2)) - linear @ centre
    return list(np.column_stack([linear, shift]).flat)
