"""Small Tiled maps, written as Tiled writes them. A tile is 16 pixels."""

import json

from gas.topdown import load_map

PLAIN = '<tileset firstgid="1" name="plain" tilewidth="16" tileheight="16"/>'


def tag(element, /, *inside, **fields):
    written = "".join(f' {key.rstrip("_")}="{value}"' for key, value in fields.items())
    return f"<{element}{written}>{''.join(inside)}</{element}>\n"


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    entries = (
        tag("property", name=name, type=kinds[type(it)], value=str(it).lower() if type(it) is bool else it)
        for name, it in values.items()
    )
    return tag("properties", *entries)


def thing(*inside, **fields):
    return tag("object", *inside, **{"id": 7, "x": 16, "y": 32, "width": 32, "height": 16} | fields)


def point(*inside, **fields):
    return tag("object", *inside, "<point/>", **{"id": 7, "x": 16, "y": 32} | fields)


def things(*inside, name="Things", **fields):
    return tag("objectgroup", *inside, name=name, **fields)


def tiles(*rows, name="Walls", **fields):
    data = tag("data", ",\n".join(",".join(map(str, row)) for row in rows), encoding="csv")
    return tag("layer", data, name=name, width=len(rows[0]), height=len(rows), **fields)


def tileset(*inside, **fields):
    return tag(
        "tileset", *inside, **{"firstgid": 1, "name": "set", "tilewidth": 16, "tileheight": 16} | fields
    )


def shaped(*shapes, id=0):
    return tag("tile", tag("objectgroup", *shapes), id=id)


def tmx(*layers, sets=PLAIN, **fields):
    fields = {"orientation": "orthogonal", "tilewidth": 16, "tileheight": 16} | fields
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + tag("map", "\n", sets, *layers, **fields)


def tmj(*layers, **fields):
    sets = [{"firstgid": 1, "name": "plain", "tilewidth": 16, "tileheight": 16}]
    return json.dumps({"tilewidth": 16, "tileheight": 16, "tilesets": sets, "layers": layers} | fields)


def load(folder, text, *uses, **options):
    path = folder / ("cave.tmj" if text.startswith("{") else "cave.tmx")
    path.write_text(text, encoding="utf-8")
    return load_map(path, *uses, **options)


def extents(map):
    """The left, top, right and bottom of each solid."""
    axes = (zip(*solid, strict=True) for solid in map.solids)
    return sorted((min(xs), min(ys), max(xs), max(ys)) for xs, ys in axes)
