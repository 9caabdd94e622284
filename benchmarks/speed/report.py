"""The rows as a Markdown table and an SVG chart."""

import math
from html import escape

from timing import Figure, Row

HEAD = "| Work | Floor | fieldtape | Target | Peers |\n|---|---|---|---|---|"
WIDTH, LEFT, RIGHT, BAR = 760, 130, 110, 20
STYLE = """text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.work { font-weight: 600 } .quiet { fill: #59636e } line { stroke: #d1d9e0 } .floor { stroke: #1f2328 }"""


def times(ratio: float) -> str:
    return f"{ratio:.2f}\N{MULTIPLICATION SIGN}" if ratio < 10 else f"{ratio:.0f}\N{MULTIPLICATION SIGN}"


def amount(figure: float, unit: str) -> str:
    if unit == "memory":
        return f"{figure / 1e6:.0f} MB"
    return f"{figure * 1e6:.0f} µs" if figure < 0.002 else f"{figure * 1e3:,.0f} ms"


def ratio_of(figure: Figure, floor: float) -> str:
    if isinstance(figure, str):
        return f"failed ({figure})"
    return "over " * (figure < 0) + times(abs(figure) / floor)


def line(row: Row) -> str:
    target = "" if row.target is None else times(row.target) + ", **missed**" * (row.ratio > row.target)
    peers = ", ".join(f"{name} {ratio_of(figure, row.floor)}" for name, figure in row.peers.items())
    floor = f"{row.floor_name}, {amount(row.floor, row.unit)}"
    return f"| {row.work} | {floor} | **{times(row.ratio)}** | {target} | {peers} |"


def chart(rows: list[Row]) -> str:
    """The rows that have peers, on a logarithmic scale."""

    def x_of(ratio: float) -> float:
        return round(LEFT + (math.log10(ratio) + 1) / 3 * (WIDTH - LEFT - RIGHT - 30), 1)

    parts, y = [], 14
    for row in (each for each in rows if each.peers):
        y += BAR
        floor = escape(row.floor_name[0].lower() + row.floor_name[1:])
        title = f'{escape(row.work)} <tspan class="quiet" font-weight="400">against {floor}</tspan>'
        parts.append(f'<text class="work" x="12" y="{y}">{title.replace("`", "")}</text>')
        top = y = y + 8
        for name, figure in {"fieldtape": row.ours, **row.peers}.items():
            end = LEFT if isinstance(figure, str) else max(LEFT + 2, x_of(abs(figure) / row.floor))
            colour = "#1a7f37" if name == "fieldtape" else "#afb8c1"
            parts += [
                f'<text x="{LEFT - 8}" y="{y + 13}" text-anchor="end">{name}</text>',
                f'<rect x="{LEFT}" y="{y + 2}" width="{end - LEFT:.1f}" height="{BAR - 5}" fill="{colour}"/>',
                f'<text x="{end + 6:.1f}" y="{y + 14}">{escape(ratio_of(figure, row.floor))}</text>',
            ]
            y += BAR
        parts.append(f'<line class="floor" x1="{x_of(1)}" x2="{x_of(1)}" y1="{top}" y2="{y}"/>')
        y += 8
    note = "CPU time as a multiple of the floor (the black line), on a logarithmic scale. Shorter is faster."
    parts.append(f'<text class="quiet" x="12" y="{y + 20}">{note}</text>')
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y + 36}" width="{WIDTH}">',
            f"<title>fieldtape and its peers</title><style>{STYLE}</style>",
            '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )
