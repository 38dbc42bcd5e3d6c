"""What the window needs to know beyond the kit: how the coilgun, its charge and its bolt look."""

from gas_arena.window import Mesh, Window, colour

DARK, STEEL, COPPER, BLUE = map(colour, (0x30353F, 0xB4BCC6, 0xC87533, 0x62D5F2))

# The grip is at the origin, with +X forward and +Z up. The layer "rifle" has its muzzle at (60, 0, 8), and is
# aimed along a line 15 cm above the grip.
coilgun = Mesh().box((4.5, 3.2, 11), (0, 0, -1), DARK, bevel=0.8)
coilgun.box((26, 4.6, 7), (5, 0, 6.5), STEEL, bevel=1.2)
coilgun.box((1, 0.5, 4), (48, 0, 13), BLUE)  # the sight
coilgun.box((14, 5, 1.2), (7, 0, 7), BLUE)
coilgun.rod((18, 0, 8), (60, 0, 8), 1.4, DARK)
for x in range(22, 56, 8):
    coilgun.rod((x, 0, 8), (x + 4, 0, 8), 3.2, COPPER)

window = Window(
    "shooter_game",
    models={"coilgun": coilgun},
    tracers={"bolt": BLUE},
    glows={"Cue.Lance.Charge": BLUE},
)
