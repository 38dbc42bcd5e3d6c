"""A window for a top-down game, drawn with pygame-ce. `import gas.topdown` does not load it, so a server need not."""

import importlib.util
import os

from gas._base.errors import UsageError

if importlib.util.find_spec("pygame") is None:
    raise UsageError(
        'a window needs the extra `topdown`; in the folder of gas, run: pip install ".[topdown]"'
    )
# pygame greets on standard output, where a host prints its invitation.
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from gas.topdown.view.animations import Animations
from gas.topdown.view.camera import Camera
from gas.topdown.view.canvas import Canvas
from gas.topdown.view.hud import Hud
from gas.topdown.view.icons import icon
from gas.topdown.view.window import Window

__all__ = ["Animations", "Camera", "Canvas", "Hud", "Window", "icon"]
