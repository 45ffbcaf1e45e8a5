"""The review pages' plots, as SVG."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from xml.etree import ElementTree

WIDTH = 720
COLOURS = ["#00758f", "#f0913a", "#7d5ba6", "#5a9e4b"]
INK, FAINT = "#3d4852", "#e2e6ea"


class Canvas:
    def __init__(self, height: float) -> None:
        self.root = ElementTree.Element("svg", xmlns="http://www.w3.org/2000/svg")
        self.root.attrib |= {"width": str(WIDTH), "height": str(height), "viewBox": f"0 0 {WIDTH} {height}"}
        self.root.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": "13"}

    def add(self, tag: str, **attributes: str | float) -> ElementTree.Element:
        formatted = {k.replace("_", "-"): v if isinstance(v, str) else f"{v:.1f}" for k, v in attributes.items()}
        return ElementTree.SubElement(self.root, tag, formatted)

    def write(self, x: float, y: float, text: str, anchor: str = "start", fill: str = INK) -> None:
        # XML cannot hold control characters, even escaped.
        shown = re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)
        self.add("text", x=x, y=y, text_anchor=anchor, fill=fill).text = shown

    def svg(self) -> str:
        return ElementTree.tostring(self.root, encoding="unicode")


def _estimate_width(text: str) -> int:
    """In pixels, erring on the wide side, since the font is the reader's."""
    return round(sum(13 if not character.isascii() else 10 if character.isupper() else 7.6 for character in text))


def draw_bars(names: Sequence[str], series: Mapping[str, Sequence[float]], format: str) -> str:
    """A row for each name, with a bar for each series. `format` formats a value, as in ".1%"."""
    names = [name if len(name) <= 56 else f"{name[:27]}…{name[-28:]}" for name in names]
    text_width = max(map(_estimate_width, names), default=0)
    left, top, thickness = min(text_width + 20, WIDTH - 260), 26 if len(series) > 1 else 4, 15
    pitch = thickness * len(series) + 6
    canvas = Canvas(top + pitch * len(names))
    largest = max((value for values in series.values() for value in values), default=0) or 1
    for row, name in enumerate(names):
        canvas.write(left - 8, top + pitch * row + thickness * len(series) / 2 + 3, name, "end")
    for n, (title, values) in enumerate(series.items()):
        colour = COLOURS[n % len(COLOURS)]
        if len(series) > 1:
            canvas.write(left + 110 * n, 14, f"■ {title}", fill=colour)
        for row, value in enumerate(values):
            y, length = top + pitch * row + thickness * n, (WIDTH - left - 60) * value / largest
            canvas.add("rect", x=left, y=y, width=max(length, 0.5), height=thickness - 2, fill=colour)
            canvas.write(left + length + 5, y + 11, f"{value:{format}}")
    return canvas.svg()


def draw_share_curve(points: Sequence[tuple[float, float]], x_title: str, marks: Mapping[str, float]) -> str:
    """A line of shares from 0 to 1. `marks` are named positions on the x axis."""
    left, right, top, bottom = 48, WIDTH - 16, 10, 210
    canvas = Canvas(bottom + 40)
    last = max([x for x, _ in points] + list(marks.values())) or 1

    def to_pixels(x: float, share: float) -> tuple[float, float]:
        return left + (right - left) * x / last, bottom - (bottom - top) * share

    for quarter in range(5):
        _, y = to_pixels(0, quarter / 4)
        canvas.add("line", x1=left, x2=right, y1=y, y2=y, stroke=FAINT)
        canvas.write(left - 6, y + 4, f"{quarter / 4:.0%}", "end")
    for tick in range(0, int(last) + 1, 7 * (int(last) // 100 + 1)):
        canvas.write(to_pixels(tick, 0)[0], bottom + 16, str(tick), "middle")
    canvas.write((left + right) / 2, bottom + 35, x_title, "middle")
    path = " ".join("{:.1f},{:.1f}".format(*to_pixels(*point)) for point in points)
    canvas.add("polyline", points=path, fill="none", stroke=COLOURS[0], stroke_width=2)
    for n, (name, value) in enumerate(marks.items()):
        x, colour = to_pixels(value, 0)[0], COLOURS[(n + 1) % len(COLOURS)]
        canvas.add("line", x1=x, x2=x, y1=top, y2=bottom, stroke=colour, stroke_dasharray="4 3")
        canvas.write(right, top + 18 * (n + 1), name, "end", colour)
    return canvas.svg()


def _draw_value_axis(canvas: Canvas, bounds: tuple[int, int, int, int], lowest: float, highest: float) -> None:
    """Five grid lines with their values. `bounds` are the left, right, top and bottom of the plot."""
    left, right, top, bottom = bounds
    for quarter in range(5):
        value, y = lowest + (highest - lowest) * quarter / 4, bottom - (bottom - top) * quarter / 4
        canvas.add("line", x1=left, x2=right, y1=y, y2=y, stroke=FAINT)
        canvas.write(left - 8, y + 4, f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}", "end")


def draw_time_series(
    solid: Mapping[str, Sequence[tuple[datetime, float]]], dashed: Mapping[str, Sequence[tuple[datetime, float]]]
) -> str:
    """A line for each name, through points in time order. A name has one colour in both mappings."""
    left, right, top, bottom = 64, WIDTH - 40, 30, 180
    canvas = Canvas(bottom + 28)
    times, values = zip(*(point for points in [*solid.values(), *dashed.values()] for point in points), strict=True)
    first, span = min(times), max(times) - min(times)
    padding = max((max(values) - min(values)) / 10, abs(max(values)) / 20) or 1
    lowest, highest = min(values) - padding, max(values) + padding

    def to_pixels(time: datetime, value: float) -> tuple[float, float]:
        x = left + (right - left) * ((time - first) / span if span else 0.5)
        return x, bottom - (bottom - top) * (value - lowest) / (highest - lowest)

    _draw_value_axis(canvas, (left, right, top, bottom), lowest, highest)
    free_from = 0.0
    for time in sorted(set(times)):
        if (x := to_pixels(time, lowest)[0]) >= free_from:
            canvas.write(x, bottom + 18, f"{time:%Y-%m-%d}", "middle")
            free_from = x + 100
    names = list({**solid, **dashed})
    for index, name in enumerate(names):
        colour = COLOURS[index % len(COLOURS)]
        if (legend_index := index - max(len(names) - 3, 0)) >= 0:
            canvas.write(left + 210 * legend_index, 14, f"■ {name}", fill=colour)
        for points, dashes, fill in [(solid.get(name, []), "none", colour), (dashed.get(name, []), "4 3", "white")]:
            pixels = [to_pixels(*point) for point in points]
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)
            canvas.add("polyline", points=path, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dashes)
            for x, y in pixels:
                canvas.add("circle", cx=x, cy=y, r=3, fill=fill, stroke=colour)
    return canvas.svg()


def draw_learning_curve(
    series: Mapping[str, Sequence[tuple[int, float]]], ticks: Mapping[int, str], x_title: str
) -> str:
    """A line of scores for each name, against a count. `ticks` names each count."""
    left, right, top, bottom = 64, WIDTH - 40, 30, 200
    canvas = Canvas(bottom + 58)
    values = [value for points in series.values() for _, value in points]
    lowest, highest = min(values) - 0.01, max(values) + 0.01
    first, span = min(ticks), max(ticks) - min(ticks)

    def to_pixels(count: int, value: float) -> tuple[float, float]:
        x = left + (right - left) * ((count - first) / span if span else 0.5)
        return x, bottom - (bottom - top) * (value - lowest) / (highest - lowest)

    _draw_value_axis(canvas, (left, right, top, bottom), lowest, highest)
    next_free_x = 0.0
    for count, name in ticks.items():
        if (x := to_pixels(count, lowest)[0]) >= next_free_x:
            canvas.write(x, bottom + 18, f"{count:,}", "middle")
            canvas.write(x, bottom + 34, name, "middle")
            next_free_x = x + 64
    canvas.write((left + right) / 2, bottom + 54, x_title, "middle")
    for index, (name, points) in enumerate(series.items()):
        colour, pixels = COLOURS[index], [to_pixels(*point) for point in points]
        canvas.write(left + 110 * index, 14, f"■ {name}", fill=colour)
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in pixels)
        canvas.add("polyline", points=path, fill="none", stroke=colour, stroke_width=2)
        for x, y in pixels:
            canvas.add("circle", cx=x, cy=y, r=3, fill=colour)
    return canvas.svg()
