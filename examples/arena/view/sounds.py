"""Every sound is a burst of filtered noise and a falling tone, made when the game starts."""

from __future__ import annotations

import io
import math
import tempfile
import wave
from collections import deque
from collections.abc import Container
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from panda3d import core

import cues
from gas.cli.output import say
from gas.scene.vectors import UP, ZERO, rotate

from .display import quietly

RATE = 22_050
_VOICES = 3
_FULL_WITHIN = 400.0


class Recipe(NamedTuple):
    seconds: float
    loudness: float
    brightness: float
    """The noise's cut-off, in hertz."""
    pitch: float
    tone: float
    """How much of it is the tone."""
    attack: float = 0.002
    fall: float = 0.5
    """The part of its pitch that the tone loses."""


RECIPES = {
    "pistol": Recipe(0.22, 0.6, 3200, 260, 0.35),
    "rifle": Recipe(0.26, 0.65, 2400, 170, 0.4),
    "shotgun": Recipe(0.5, 0.85, 1300, 110, 0.4),
    "rocket": Recipe(0.8, 0.7, 900, 90, 0.2, attack=0.04),
    "flame": Recipe(0.35, 0.25, 600, 70, 0.1, attack=0.06),
    "explosion": Recipe(1.5, 1.0, 300, 60, 0.45),
    "throw": Recipe(0.25, 0.2, 1100, 0, 0, attack=0.08),
    "swing": Recipe(0.25, 0.25, 1900, 0, 0, attack=0.09),
    "kick": Recipe(0.25, 0.6, 500, 95, 0.65),
    "plant": Recipe(0.7, 0.35, 500, 330, 0.85, fall=-0.5),
    "reload": Recipe(0.1, 0.25, 4500, 700, 0.4),
    "loaded": Recipe(0.09, 0.3, 5500, 1100, 0.4),
    "equip": Recipe(0.14, 0.2, 3000, 500, 0.3, attack=0.02),
    "step": Recipe(0.11, 0.2, 900, 120, 0.35),
    "step.steel": Recipe(0.2, 0.2, 1800, 420, 0.6, fall=0.02),
    "step.metal": Recipe(0.2, 0.2, 1800, 520, 0.6, fall=0.02),
    "step.wood": Recipe(0.13, 0.25, 600, 190, 0.65, fall=0.2),
    "step.mud": Recipe(0.25, 0.2, 450, 150, 0.3, attack=0.04, fall=-0.8),
    "step.grass": Recipe(0.17, 0.1, 3500, 0, 0, attack=0.025),
    "land": Recipe(0.2, 0.35, 500, 85, 0.55),
    "impact": Recipe(0.09, 0.22, 3000, 300, 0.2),
    "impact.steel": Recipe(0.25, 0.22, 5000, 1900, 0.7, fall=0.1),
    "impact.flesh": Recipe(0.12, 0.4, 450, 130, 0.5),
}


def recipe_for(name: str) -> str | None:
    """A surface with no sound of its own has its kind's."""
    name = name.casefold()
    return next((it for it in (name, name.partition(".")[0]) if it in RECIPES), None)


def synthesise(recipe: Recipe) -> bytes:
    """A WAV file."""
    time = np.arange(int(recipe.seconds * RATE)) / RATE
    part = time / recipe.seconds
    spectrum = np.fft.rfft(np.random.default_rng(0).standard_normal(len(time)))
    spectrum /= 1 + (np.fft.rfftfreq(len(time), 1 / RATE) / recipe.brightness) ** 2
    noise = np.fft.irfft(spectrum, len(time))
    tone = np.sin(math.tau * recipe.pitch * time * (1 - recipe.fall * part / 2))
    mixed = noise / noise.std() / 2 * (1 - recipe.tone) + tone * recipe.tone
    shaped = mixed * np.minimum(1, time / recipe.attack) * np.exp(-4 * part) * (1 - part)
    samples = shaped / np.abs(shaped).max() * recipe.loudness * 32_000
    data = io.BytesIO()
    with wave.open(data, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return data.getvalue()


class Speakers:
    def __init__(self, mute: bool) -> None:
        self._voices: dict[str, deque[core.AudioSound]] = {}
        self._random = Random()
        self._manager = None if mute else _find_device()
        if self._manager is None:
            return
        self._manager.audio_3d_set_distance_factor(100)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, recipe in RECIPES.items():
                path = Path(folder, f"{name}.wav")
                path.write_bytes(synthesise(recipe))
                file = core.Filename.from_os_specific(str(path))
                voices = (
                    self._manager.get_sound(file, True, core.AudioManager.SM_sample) for _ in range(_VOICES)
                )
                self._voices[name] = deque(voices)

    def play(self, frame: cues.Frame, gunshots: Container[str]) -> None:
        """A name among `gunshots` that has no recipe sounds like the rifle."""
        if self._manager is None or (camera := frame.camera) is None:
            return
        ahead, above = rotate((1, 0, 0), camera.rotation), rotate(UP, camera.rotation)
        self._manager.audio_3d_set_listener_attributes(*camera.position, *ZERO, *ahead, *above)
        for sound in frame.sounds:
            if name := recipe_for(sound.name) or ("rifle" if sound.name in gunshots else None):
                self._voices[name].rotate()
                voice = self._voices[name][0]
                voice.set_3d_attributes(*(sound.position or camera.position), *ZERO)
                voice.set_3d_min_distance(_FULL_WITHIN)
                voice.set_volume(sound.volume)
                voice.set_play_rate(self._random.uniform(0.94, 1.06))
                voice.play()
        self._manager.update()

    def close(self) -> None:
        if self._manager is not None:
            self._voices.clear()
            self._manager.shutdown()


def _find_device() -> core.AudioManager | None:
    with quietly():
        manager = core.AudioManager.create_AudioManager()
    if manager.is_valid():
        return manager
    say("There is no audio device, so the game is silent.", error=True)
    return None
