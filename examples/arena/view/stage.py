"""Cameras and light. A frame is three passes: the sun's shadow map, the world, and the arms over it."""

from __future__ import annotations

import itertools
import math
from pathlib import Path
from typing import Any, NamedTuple

from panda3d import core

import cues
import gas
from abilities.tools import Tools
from gas.scene import Bounds, Level, Scene, Solid
from gas.scene.vectors import ZERO, Vec3, direction, lerp, rotate, scale, step

from . import palette
from .display import Display
from .meshes import Mesh, Node, facing
from .palette import Colour

SEEN, SHADOWS = core.BitMask32.bit(0), core.BitMask32.bit(1)
"""Hide a node from one of these to keep it from the camera, or from casting a shadow."""

_LAMPS = 4
_AT_HAND = 40.0
_SKY = 40_000.0
_FORWARD: Vec3 = (1.0, 0.0, 0.0)


class Lamp(NamedTuple):
    position: Vec3
    reach: float
    colour: Colour
    way: Vec3 = ZERO
    cone: float = -1.0
    """The cosine of half its angle."""


class Stage:
    def __init__(self, display: Display) -> None:
        self._display = display
        self.world: Node = core.NodePath("world")
        self.arms: Node = core.NodePath("arms")
        self.lamps: list[Lamp] = []
        """Those of this frame. The nearest few are used."""
        self.smoke: list[Solid] = []
        """The puffs of this frame that are big and thick enough to hide someone."""
        self._sky: Node = core.NodePath("sky")
        self._shadow_size = 1536 if display.in_software else 4096
        self._sunlit = 1.0
        self._to_sun: Vec3 = ZERO

        self._lens, self._arms_lens, self._sun_lens = (
            core.PerspectiveLens(),
            core.PerspectiveLens(),
            core.OrthographicLens(),
        )
        self._lens.set_near_far(5, 2 * _SKY)
        self._arms_lens.set_near_far(1, 500)
        self._camera = _camera(self.world, self._lens, SEEN)
        self._arms_camera = _camera(self.arms, self._arms_lens, SEEN)
        self._sun = _camera(self.world, self._sun_lens, SHADOWS)
        display.add_pass(self._camera, sort=10).set_clear_depth_active(True)
        display.add_pass(self._arms_camera, sort=20).set_clear_depth_active(True)

        self._lamps, self._room = (
            core.PTA_LVecBase4f.empty_array(3 * _LAMPS),
            core.PTA_LVecBase4f.empty_array(2),
        )
        sources = ((Path(__file__).parent / f"lit.{kind}").read_text("utf-8") for kind in ("vert", "frag"))
        shader = core.Shader.make(core.Shader.SL_GLSL, *sources)
        for root in (self.world, self.arms):
            root.set_shader(shader)
            root.set_antialias(core.AntialiasAttrib.M_multisample)
        self._set(
            shadow_map=self._make_shadow_map(),
            shadow_texel=1 / self._shadow_size,
            lamps=self._lamps,
            room=self._room,
        )
        self._set(sunlit=-1.0, tiled=0.0, glow=0.0, night_vision=0.0, eye=ZERO)

    def light(self, level: Level) -> None:
        daylight = palette.DAYLIGHT.get(level.name, palette.NOON)
        self._to_sun = direction(daylight.yaw, daylight.height)
        self._aim_sun(level.bounds)
        self._set(to_sun=self._to_sun, sun=daylight.sun, ambient=daylight.ambient, haze=daylight.horizon)
        self._sky.remove_node()
        self._sky = _sky(daylight).node(self.world)
        self._sky.set_shader_off()
        self._sky.hide(SHADOWS)
        self.darken(None, 1)

    def darken(self, room: Bounds | None, left: float) -> None:
        low, high = room or (ZERO, ZERO)
        self._room[0], self._room[1] = core.LVecBase4f(*low, left), core.LVecBase4f(*high, 0)

    def is_dark(self, point: Vec3) -> bool:
        return self._room[0][3] < 1 and self._is_indoors(point)

    def show(self, frame: cues.Frame, scene: Scene, seconds: float) -> None:
        lamps, self.lamps = self.lamps, []
        if (camera := frame.camera) is None:
            return
        arms_view = frame.arms.field_of_view if frame.arms else camera.field_of_view
        for node, lens, degrees in (
            (self._camera, self._lens, camera.field_of_view),
            (self._arms_camera, self._arms_lens, arms_view),
        ):
            node.set_pos_quat(camera.position, core.LQuaternion(*camera.rotation))
            lens.set_fov(*_spans(degrees, self._display.aspect))

        lamps.sort(key=lambda lamp: math.dist(lamp.position, camera.position) - lamp.reach)
        for index, lamp in enumerate([*lamps, *[Lamp(ZERO, 0, palette.INK)] * _LAMPS][:_LAMPS]):
            side = self._side_lit(lamp, camera.position, scene)
            parts = ((*lamp.position, lamp.reach), (*lamp.colour[:3], side), (*lamp.way, lamp.cone))
            for offset, part in enumerate(parts):
                self._lamps[3 * index + offset] = core.LVecBase4f(*part)

        me = next((it.player for it in frame.figures if it.is_local and it.player), None)
        tools = me.attributes(Tools) if me and me.alive else None
        night_vision = tools is not None and tools.night_vision
        self._set(eye=camera.position, night_vision=float(night_vision))
        self._sky.set_color_scale((0.3, 1, 0.3, 1) if night_vision else (1, 1, 1, 1))
        # The shadow map is too coarse for what is so near, and has her own head in it.
        shade = scene.trace(
            camera.position, step(camera.position, self._to_sun, 5000), "sight", ignore=[me] if me else []
        )
        self._sunlit += ((shade is None) - self._sunlit) * min(1.0, 8 * seconds)
        self.arms.set_shader_input("sunlit", self._sunlit)

    def on_canvas(self, point: Vec3) -> tuple[float, float] | None:
        """Where the window's canvas shows a point, if it is in view."""
        seen = core.LPoint2()
        if not self._lens.project(self._camera.get_relative_point(self.world, point), seen):
            return None
        return seen.x * 360 * self._display.aspect, seen.y * 360

    def canvas_span(self, degrees: float) -> float:
        """How far from the canvas's middle an angle off the view is."""
        return 360 * math.tan(math.radians(degrees)) / math.tan(math.radians(self._lens.get_vfov() / 2))

    def _is_indoors(self, point: Vec3) -> bool:
        low, high = self._room
        return all(low[axis] < point[axis] < high[axis] for axis in range(3))

    def _side_lit(self, lamp: Lamp, eye: Vec3, scene: Scene) -> float:
        """Lamps cast no shadows, so each keeps to its side of the dark room's walls: 1 in, -1 out, 0 both.

        A beam that goes through the door lights both. So does one at the eye, which sees only what it would light.
        """
        if math.dist(lamp.position, eye) < _AT_HAND:
            return 0.0
        indoors = self._is_indoors(lamp.position)
        if any(lamp.way):
            end = step(lamp.position, lamp.way, lamp.reach)
            spot = scene.trace(lamp.position, end, "sight", ignore=[pawn.actor for pawn in scene.pawns])
            if self._is_indoors(spot.point if spot else end) != indoors:
                return 0.0
        return 1.0 if indoors else -1.0

    def _set(self, **inputs: Any) -> None:
        self.world.set_shader_inputs(**inputs)
        self.arms.set_shader_inputs(**inputs)

    def _make_shadow_map(self) -> core.Texture:
        depth, output = core.Texture("shadow map"), self._display.output
        buffers = core.FrameBufferProperties()
        buffers.set_depth_bits(24)
        size = core.WindowProperties(size=(self._shadow_size, self._shadow_size))
        flags = core.GraphicsPipe.BF_refuse_window
        target = output.engine.make_output(
            output.pipe, "shadows", -10, buffers, size, flags, output.gsg, output
        )
        if target is None:
            raise gas.UsageError("this display's OpenGL cannot draw to a texture, which the arena needs")
        target.add_render_texture(depth, core.GraphicsOutput.RTM_bind_or_copy, core.GraphicsOutput.RTP_depth)
        target.set_clear_depth_active(True)
        target.make_display_region().set_camera(self._sun)
        depth.minfilter = depth.magfilter = core.SamplerState.FT_shadow
        depth.wrap_u = depth.wrap_v = core.SamplerState.WM_clamp
        unshaded = core.NodePath("depth alone")
        unshaded.set_shader_off(1)
        unshaded.set_attrib(core.ColorWriteAttrib.make(core.ColorWriteAttrib.C_off), 1)
        self._sun.node().set_initial_state(unshaded.get_state())
        return depth

    def _aim_sun(self, bounds: Bounds) -> None:
        """One map covers the level and never moves, so that the shadows' edges keep still."""
        (left, near, low), (right, far, high) = bounds
        corners = list(itertools.product((left, right), (near, far), (low, high + 300)))
        middle, depth = lerp(corners[0], corners[-1], 0.5), math.dist(corners[0], corners[-1])
        self._sun.set_pos_quat(middle, core.LQuaternion(*facing(scale(self._to_sun, -1))))
        seen = [self._sun.get_relative_point(self.world, corner) for corner in corners]
        self._sun_lens.set_film_size(2 * max(it.y for it in seen), 2 * max(it.z for it in seen))
        self._sun_lens.set_near_far(-depth / 2, depth / 2)
        self._set(to_shadow_map=self.world.get_mat(self._sun) * self._sun_lens.get_projection_mat())


def glowing(node: Node) -> Node:
    """It shows its own colours whatever the light, and casts no shadow."""
    node.set_shader_input("glow", 1.0)
    node.hide(SHADOWS)
    return node


def see_through(node: Node) -> Node:
    node.set_transparency(core.TransparencyAttrib.M_alpha)
    node.set_depth_write(False)
    node.hide(SHADOWS)
    return node


def flashlight(at: cues.Transform) -> Lamp:
    return Lamp(at.position, 2200, (1.5, 1.4, 1.15, 1), rotate(_FORWARD, at.rotation), 0.92)


def _camera(root: Node, lens: core.Lens, mask: core.BitMask32) -> core.NodePath[core.Camera]:
    lens.set_view_vector(_FORWARD, (0, 0, 1))
    camera = core.Camera("camera", lens)
    camera.set_camera_mask(mask)
    return root.attach_new_node(camera)


def _spans(degrees: float, aspect: float) -> tuple[float, float]:
    """A field of view is across a 16:9 window. Another shape keeps its height, and so the weapon in view."""
    height = math.tan(math.radians(degrees / 2)) * 9 / 16
    return 2 * math.degrees(math.atan(height * aspect)), 2 * math.degrees(math.atan(height))


def _sky(daylight: palette.Daylight) -> Mesh:
    def tint(pitch: float) -> Colour:
        up = min(1.0, max(0.0, pitch / 45)) ** 0.7
        return (*lerp(daylight.horizon[:3], daylight.zenith[:3], up), 1.0)

    mesh = Mesh()
    for low, high in itertools.pairwise((-90, 0, 4, 10, 18, 30, 45, 90)):
        for yaw in range(0, 360, 15):
            corners = ((yaw, low), (yaw, high), (yaw + 15, high), (yaw + 15, low))
            mesh.polygon([scale(direction(*it), _SKY) for it in corners], [tint(it[1]) for it in corners])
    return mesh.ball(
        _SKY / 35, scale(direction(daylight.yaw, daylight.height), _SKY * 0.9), palette.WHITE, 20
    )
