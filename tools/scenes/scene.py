"""Whole scenes: a background, labels on it, and a camera."""

import math
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from edge.draw.label import draw_label
from edge.frames import Gray
from edge.symbols import Symbol
from tools.scenes.camera import photograph
from tools.scenes.chance import Chance
from tools.scenes.hazards import strike_mask
from tools.scenes.imprint import Imprint, imprint, is_single_row, modules_across
from tools.scenes.lookalikes import lookalike
from tools.scenes.part import seen_part
from tools.scenes.pose import Pose, random_pose, random_turn
from tools.scenes.sheet import Code, Sheet, emblems, in_tones, label, printed_matter, random_tones
from tools.scenes.stock import Stock

MOST_CODES = 60


@dataclass(frozen=True)
class Scene:
    picture: Gray
    codes: list[Code]
    """Each shows at least in part; its corners may lie beyond the picture."""


class SceneGenerator:
    """The same seed, backgrounds and installed fonts give the same scenes.

    Codes run from `finest_module` pixels a module up to a width of `widest`, by default the picture's.
    """

    def __init__(
        self,
        seed: int,
        backgrounds: Path | None = None,
        finest_module: float = 0.9,
        widest: float | None = None,
    ) -> None:
        self._chance = Chance(seed)
        self._stock = Stock(self._chance, backgrounds)
        self._finest_module = finest_module
        self._narrowest = 28 * finest_module
        self._widest = widest

    def scene(self, width: int, height: int) -> Scene:
        chance = self._chance
        scene = Scene(self._background(width, height), [])
        for _ in range(chance.choice((0, 1, 2, 3, 4))):
            self._add_decoy(scene)
        layout = chance.random()
        widest = self._widest or max(width, height)
        if layout < 0.1:
            self._add_crowd(scene)
        elif layout < 0.88:
            size = chance.scale(self._narrowest, max(widest, self._narrowest))
            room = width * height / (1.3 * size + 50) ** 2
            for _ in range(chance.randint(1, int(np.clip(1.5 * room, 2, 9)))):
                self._add_label(scene, min(size * chance.scale(0.65, 1.5), widest))
        return self._photograph(scene)

    def close_up(self, width: int, height: int) -> Scene:
        """One code that nearly or wholly fills the picture, which is cropped to it and so may be smaller."""
        chance = self._chance
        size = min(width, height) * chance.uniform(0.35, 0.8)
        symbol = self._symbol(self._stock.format(), size)
        print_ = imprint(chance, self._stock, symbol, round(size * (1.2 if is_single_row(symbol) else 1)))
        sheet = label(chance, self._stock, [print_], 1, size * chance.choice((0, 0.2)))
        turn = random_turn(chance) if chance.odds(0.4) else chance.randrange(4) * math.pi / 2
        scene = Scene(np.full((height, width), sheet.picture[0, 0]), [])
        self._place(scene, sheet, random_pose(chance, sheet.picture, (width / 2, height / 2), 1, turn, 0.05))
        (code,) = scene.codes
        margins = chance.arrays.uniform(-0.02, chance.choice((0.02, 0.1, 0.3)), (2, 2)) * np.ptp(
            code.corners, axis=0
        )
        start = (code.corners.min(0) - margins[0]).clip(0).astype(int)
        end = (code.corners.max(0) + margins[1]).astype(int) + 1
        cropped = scene.picture[start[1] : end[1], start[0] : end[0]].copy()
        return self._photograph(Scene(cropped, [Code(symbol, code.corners - start)]))

    def printout(self, width: int, height: int) -> Scene:
        """Codes as software draws them: crisp, often with whole pixels to a module, alone or in rows."""
        chance = self._chance
        paper, ink = map(round, random_tones(chance, 0.08) if chance.odds(0.6) else (255, 0))
        page = printed_matter(chance, self._stock, width, height, (paper, ink), chance.scale(8, 40))
        scene = Scene(page if chance.odds(0.35) else np.full_like(page, paper), [])
        taken = np.zeros_like(page)
        for _ in range(6):
            size = chance.scale(22, 170)
            symbol = self._symbol(self._stock.format(), size)
            module = max(1.0, size / math.sqrt(symbol.modules.size))
            degrees = 90 * chance.randrange(4) if chance.odds(0.6) else chance.uniform(0, 360)
            module = round(module) if chance.odds(0.6) else module
            margin = chance.scale(1, 6) if symbol.kind == "matrix" else chance.uniform(5, 14)
            tile, corners = draw_label(symbol, module, degrees, 0, margin, ink, paper)
            down, across = tile.shape
            left, top = (chance.randrange(max(1, room)) for room in (width - across, height - down))
            rows, columns = (chance.randint(1, 5), chance.randint(1, 5)) if chance.odds(0.35) else (1, 1)
            for row, column in np.ndindex(rows, columns):
                x, y = left + column * across, top + row * down
                place = np.s_[y : y + down, x : x + across]
                if (
                    taken[place].shape == tile.shape
                    and not taken[place].any()
                    and len(scene.codes) < MOST_CODES
                ):
                    scene.picture[place], taken[place] = tile, 1
                    scene.codes.append(Code(symbol, np.add(corners, (x, y))))
        return self._photograph(scene) if chance.odds(0.3) else scene

    def workshop(self, width: int, height: int) -> Scene:
        """Parts of metal or plastic with codes marked into them, and some with lettering alone."""
        chance = self._chance
        scene = Scene(self._background(width, height), [])
        pitch = chance.scale(2.4, 7.5) if chance.odds(0.8) else chance.scale(7, 14)
        for index in range(chance.randint(2, 4 if pitch < 6 else 2)):
            # The first may fill the picture, so that the outline of a face is no sign of a code.
            reach = 240 if index == 0 and chance.odds(0.5) else chance.uniform(25, 120)
            sheet = seen_part(chance, self._stock, pitch * chance.scale(0.85, 1.3), reach)
            for _ in range(4):
                pose = random_pose(chance, sheet.picture, self._anywhere(scene), 1, random_turn(chance), 0.2)
                if self._place(scene, sheet, pose):
                    break
        spots = [code.corners for code in scene.codes if chance.odds(0.3)]
        return Scene(photograph(chance, scene.picture, 0.3 * pitch, spots, faint=True), scene.codes)

    def _photograph(self, scene: Scene) -> Scene:
        modules = [math.dist(*code.corners[:2]) / modules_across(code.symbol) for code in scene.codes]
        spots = [code.corners for code in scene.codes]
        return Scene(photograph(self._chance, scene.picture, min(modules, default=2), spots), scene.codes)

    def _background(self, width: int, height: int) -> Gray:
        chance = self._chance
        if chance.odds(0.5) and (photo := self._stock.photo(width, height)) is not None:
            return photo
        picture = np.full((height, width), chance.randint(10, 255), np.uint8)
        if chance.odds(0.8):
            side = round(max(width, height) * 1.2)
            sheet = self._decoy(side, side)
            zoom, turn = chance.uniform(0.9, 1.4), random_turn(chance)
            random_pose(chance, sheet, (width / 2, height / 2), zoom, turn, 0.6).draw(sheet, picture)
        return picture

    def _decoy(self, width: int, height: int) -> Gray:
        chance, tones = self._chance, random_tones(self._chance, 0.3)
        if chance.odds(0.4):
            return in_tones(lookalike(chance, self._stock, width, height), tones)
        return printed_matter(chance, self._stock, width, height, tones, chance.scale(5, 50))

    def _add_decoy(self, scene: Scene) -> None:
        chance = self._chance
        if chance.odds(0.5):
            sheet = self._decoy(round(chance.scale(30, 400)), round(chance.scale(30, 400)))
        else:
            size = chance.scale(18, 150)
            width, height = round(size * chance.uniform(1.5, 5)), round(size * chance.uniform(1.3, 2.5))
            sheet = in_tones(emblems(chance, self._stock, width, height, size), random_tones(chance, 0.25))
        pose = random_pose(chance, sheet, self._anywhere(scene), 0.85, random_turn(chance), 0.5)
        pose.draw(sheet, scene.picture)

    def _anywhere(self, scene: Scene) -> tuple[float, float]:
        height, width = scene.picture.shape
        return width * self._chance.uniform(0.08, 0.92), height * self._chance.uniform(0.08, 0.92)

    def _symbol(self, format: str, width: float) -> Symbol:
        """One that is not too fine for this width, if a few tries find one."""
        for _ in range(4):
            symbol = self._stock.symbol(format)
            if width >= self._finest_module * modules_across(symbol):
                break
        return symbol

    def _imprint(self, format: str, size: float, zoom: float) -> Imprint:
        symbol = self._symbol(format, size * (1 if format in _COMPACT else 2.2))
        rows, columns = symbol.modules.shape
        width = size * (2.2 if is_single_row(symbol) else min(2.2, (columns / rows) ** 0.6))
        width = max(width, self._finest_module * modules_across(symbol))
        printed = imprint(self._chance, self._stock, symbol, math.ceil(width / zoom))
        if is_single_row(symbol) and self._chance.odds(0.08):
            strike_mask(self._chance, printed.mask, printed.box, printed.box[2] / modules_across(symbol))
        return printed

    def _add_label(self, scene: Scene, size: float) -> None:
        chance, format = self._chance, self._stock.format()
        zoom = chance.uniform(0.65, 1) if size < 120 else 1.0  # A finer sheet keeps small print sharp.
        count, columns = 1, 1
        if size < 170 and chance.odds(0.22):
            columns = chance.choice((1, 2, 3) if format in _COMPACT else (1, 1, 1, 2))
            count = columns * chance.randint(1 + (columns == 1), 4 if size < 80 else 2)
        mixed = chance.odds(0.3)
        prints = [self._imprint(self._stock.format() if mixed else format, size, zoom) for _ in range(count)]
        margin = min(size * chance.choice((0, 0.15, 0.6, 0.6, 1.5, 3)), 260) / zoom
        sheet = label(chance, self._stock, prints, columns, margin)
        for _ in range(4):
            pose = random_pose(chance, sheet.picture, self._anywhere(scene), zoom, random_turn(chance))
            if self._place(scene, sheet, pose):
                return

    def _add_crowd(self, scene: Scene) -> None:
        """Like parcels in rows, or tubes in a rack, which turn freely."""
        chance, format = self._chance, self._stock.format()
        size, turn = chance.scale(self._narrowest, 130), random_turn(chance)
        prints = [self._imprint(format, size, 1) for _ in range(3)]
        sheets = [
            label(chance, self._stock, [each], 1, size * chance.choice((0, 0.15, 0.5))) for each in prints
        ]
        spread, play = (2.2, 2.0) if format in _COMPACT and chance.odds(0.35) else (1.3, 0.05)
        pitch = np.max([sheet.picture.shape[::-1] for sheet in sheets], 0) * chance.uniform(1, spread)
        along = np.array([(math.cos(turn), math.sin(turn)), (-math.sin(turn), math.cos(turn))])
        spots = (np.mgrid[-4:4, -4:4].reshape(2, -1).T * pitch) @ along + self._anywhere(scene)
        for x, y in spots[((spots > 0) & (spots < scene.picture.shape[::-1])).all(1)]:
            sheet = chance.choice(sheets)
            self._place(
                scene, sheet, random_pose(chance, sheet.picture, (x, y), 1, turn + chance.gauss(0, play))
            )

    def _place(self, scene: Scene, sheet: Sheet, pose: Pose) -> bool:
        """Draw the sheet, unless it would cover a code."""
        outline = cv2.convexHull(pose.outline(sheet.picture).astype(np.float32))
        covers = (cv2.intersectConvexConvex(outline, c.corners.astype(np.float32))[0] for c in scene.codes)
        if len(scene.codes) + len(sheet.codes) > MOST_CODES or any(area > 0 for area in covers):
            return False
        pose.draw(sheet.picture, scene.picture)
        for code in sheet.codes:
            corners = pose.to_scene(code.corners)
            if visible_share(corners, *scene.picture.shape[::-1]) > 0:
                scene.codes.append(Code(code.symbol, corners))
        return True


_COMPACT = ("QR-Code", "Micro-QR", "DataMatrix", "Aztec", "MaxiCode")


def visible_share(corners: Gray, width: int, height: int) -> float:
    frame = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    hull = cv2.convexHull(corners.astype(np.float32))
    return cv2.intersectConvexConvex(hull, frame)[0] / max(cv2.contourArea(hull), 1)
