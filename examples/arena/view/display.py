"""The window, the keyboard and the mouse."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from panda3d import core

import gas

_SETTINGS = """
notify-level fatal
print-pipe-types false
textures-power-2 none
text-encoding utf8
text-pixels-per-unit 48
text-page-size 1024 1024
text-texture-margin 3
text-minfilter linear_mipmap_linear
transform-cache false
"""
_SOFTWARE = ("llvmpipe", "softpipe", "swiftshader")


class Display:
    def __init__(self, size: tuple[int, int], title: str) -> None:
        self._title = title
        core.load_prc_file_data("arena", _SETTINGS)
        self._engine = core.GraphicsEngine.get_global_ptr()
        # Left to itself, Panda3D would try the machine's first screen, which may be somebody else's.
        headless = sys.platform == "linux" and not os.environ.get("DISPLAY")
        with quietly():
            pipe = (
                None if headless else core.GraphicsPipeSelection.get_global_ptr().make_module_pipe("pandagl")
            )
            self.output = self._open(pipe, size, samples=4)
            self.in_software = any(name in self.output.gsg.driver_renderer.lower() for name in _SOFTWARE)
            """With no graphics card, smooth edges and fine shadows cost more than they give."""
            if self.in_software:
                self._engine.remove_all_windows()
                self.output = self._open(pipe, size, samples=0)
        self.is_open = True
        self.has_mouse = self._had_focus = False
        self._pointer: tuple[float, float] | None = None
        self.hold_mouse(True)

        self.canvas = core.NodePath("canvas")
        """Drawn last. Its origin is the middle of the window, which is 720 of its units high."""
        self.canvas.set_depth_test(False)
        self.canvas.set_depth_write(False)
        self.canvas.set_two_sided(True)
        self.canvas.set_transparency(core.TransparencyAttrib.M_alpha)
        self.canvas.set_bin("unsorted", 0)
        self._lens = core.OrthographicLens()
        self._lens.set_near_far(-10, 10)
        self.add_pass(self.canvas.attach_new_node(core.Camera("canvas", self._lens)), sort=30)

    def _open(
        self, pipe: core.GraphicsPipe | None, size: tuple[int, int], samples: int
    ) -> core.GraphicsWindow:
        buffers = core.FrameBufferProperties()
        buffers.set_rgba_bits(8, 8, 8, 0)
        buffers.set_depth_bits(24)
        buffers.set_back_buffers(1)
        buffers.set_multisamples(samples)
        properties = core.WindowProperties(size=size, title=self._title, open=True)
        output = None
        if pipe is not None and pipe.is_valid():
            output = self._engine.make_output(
                pipe, "arena", 0, buffers, properties, core.GraphicsPipe.BF_require_window
            )
            self._engine.open_windows()
        if not isinstance(output, core.GraphicsWindow) or not output.is_valid():
            raise gas.UsageError(
                "no window can be opened, as there is no display with OpenGL; --dedicated needs none"
            )
        if not output.gsg.supports_glsl:
            raise gas.UsageError("this display's OpenGL has no shaders; the arena needs version 2.1 or later")
        return output

    @property
    def aspect(self) -> float:
        return max(1, self.output.get_x_size()) / max(1, self.output.get_y_size())

    def add_pass(self, camera: core.NodePath[core.Camera], sort: int) -> core.DisplayRegion:
        region = self.output.make_display_region()
        region.set_sort(sort)
        region.set_camera(camera)
        return region

    def render(self) -> None:
        self._lens.set_film_size(720 * self.aspect, 720)
        self._engine.render_frame()
        core.TransformState.garbage_collect()
        core.RenderState.garbage_collect()
        properties = self.output.get_properties()
        self.is_open &= bool(properties.open)
        if self._had_focus and not properties.foreground:
            self.hold_mouse(False)
        self._had_focus = bool(properties.foreground)

    def save_picture(self, path: Path) -> None:
        picture, data = core.PNMImage(), core.StringStream()
        if not self.output.get_screenshot(picture):
            raise gas.UsageError(f"the window was closed, so there is no picture for {path}")
        picture.remove_alpha()
        picture.write(data, "picture.png")
        try:
            path.write_bytes(data.data)
        except OSError as error:
            raise gas.FileError(path, f"it cannot be written: {error.strerror}") from None

    def close(self) -> None:
        self._engine.remove_all_windows()

    def keys(self) -> list[tuple[str, bool]]:
        """What has gone down or up since the last call. A key goes by its place, so WASD suits any layout."""
        changes = []
        for event in self.output.get_input_device(0).get_button_events().events:
            mouse = core.MouseButton.is_mouse_button(event.button)
            down, up = (event.T_down, event.T_up) if mouse else (event.T_raw_down, event.T_raw_up)
            if event.type in (down, up):
                changes.append((event.button.name, event.type == down))
        return changes

    def hold_mouse(self, held: bool) -> None:
        """Confined, and not relative, which some X servers lack."""
        self.has_mouse, self._pointer = held, None
        mode = core.WindowProperties.M_confined if held else core.WindowProperties.M_absolute
        self.output.request_properties(core.WindowProperties(cursor_hidden=held, mouse_mode=mode))

    def mouse(self) -> tuple[float, float]:
        """Pixels to the right and down since the last call."""
        pointer = self.output.get_pointer(0)
        if not self.has_mouse or not pointer.in_window:
            self._pointer = None
            return (0, 0)
        x, y = self._pointer or (pointer.x, pointer.y)
        self._pointer = (pointer.x, pointer.y)
        middle = self.output.get_x_size() // 2, self.output.get_y_size() // 2
        # Motion that comes during a warp is lost, so the pointer is only brought back when it has strayed.
        strayed = max(abs(pointer.x - middle[0]), abs(pointer.y - middle[1])) > min(middle) / 4
        if strayed and self.output.move_pointer(0, *middle):
            self._pointer = middle
        return pointer.x - x, pointer.y - y


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Drivers that find no device write pages to standard error, where one sentence of ours will do."""
    sys.stderr.flush()
    saved = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
