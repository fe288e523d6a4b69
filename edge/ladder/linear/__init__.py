"""The ladder for linear codes: a few bands across the bars, decoded as they are and then restored."""

from collections.abc import Iterator
from functools import partial

from edge.frames import Gray
from edge.ladder.effort import STRIP_PIXELS_A_STEP
from edge.ladder.job import Job, Steps
from edge.ladder.linear.bands import plain_sightings
from edge.ladder.linear.extent import fitted_length, is_evenly_spaced, is_inverted
from edge.ladder.linear.pose import Pose
from edge.ladder.linear.restored import Care, restore_bands
from edge.ladder.linear.stacked import read_stacked
from edge.ladder.linear.strip import NARROW, WIDE, Strip
from edge.ladder.linear.votes import Ballot
from edge.results import LIKELY_SCORE, SURE_SCORE, Region

_MOST_EDGES_IN_NARROW = 130
_MOST_EXTENSIONS = 3
_FINE_ROWS = 48


def climb(frame: Gray, region: Region, job: Job) -> Steps:
    located = Pose.of(region.corners).leaning_as_in(frame)
    strip = Strip(frame, located.levelled())
    ballot = Ballot(strip)
    bands = strip.bands(12)
    sight = partial(plain_sightings, strip, job.decoder, False)
    reads = ballot.poll(bands[:3], sight, "plain")
    if ballot and not reads:
        reads = ballot.poll(bands[3:], sight, "plain")
    is_open = ballot.is_open()
    yield reads
    if not is_open:
        return

    likely = region.score >= LIKELY_SCORE
    if region.score < SURE_SCORE and not ballot and is_evenly_spaced(strip.most_edges):
        # Slats, unless it is the clock track of a film code.
        yield read_stacked(strip, job.decoder, inverted=False) if likely else []
        return
    for attempt, fitted in enumerate(_fitted_strips(strip, located, likely)):
        ballot = Ballot(fitted)
        care = Care(max(likely + (region.score >= SURE_SCORE) - (attempt > 0), 0))
        for reads in _climb_strip(fitted, ballot, job, care):
            yield reads
            if not ballot.is_open():
                return
        if ballot.has_read() or not (likely or ballot):
            return


def _fitted_strips(strip: Strip, located: Pose, likely: bool) -> Iterator[Strip]:
    """The likeliest places of the code's ends, or none where the region holds no bars.

    Noise and blur hide bars, so a likely region needs to show less of them than a doubtful one.
    """
    strength, likeness = strip.column_slopes()
    if likeness < (0.55 if likely else 0.93):
        return
    given = strip.straightened()
    fitted, open_ended = fitted_length(strip, given, strength)
    for _ in range(_MOST_EXTENSIONS):
        if open_ended:
            strip = Strip(strip.frame, fitted)
            fitted, open_ended = fitted_length(strip, strip.straightened(), strip.column_slopes()[0])
    edges = len(strip.most_edges)
    if edges < (16 if likely else 30):
        return
    long = edges > _MOST_EDGES_IN_NARROW and strip.samples_per_pixel < 2
    fine = partial(Strip, strip.frame, most_rows=_FINE_ROWS, width=WIDE if long else NARROW)
    moved = abs(fitted.centre - given.centre) + abs(fitted.across - given.across) / 2
    if moved > 0.06 * abs(given.across):
        yield fine(fitted)
    yield fine(given)
    if abs(located.lean * located.across) > 0.5 * located.height:  # The scan may have left the bars.
        yield fine(fitted.square_to_bars() if located.levelled() is located else located)


def _climb_strip(strip: Strip, ballot: Ballot, job: Job, care: Care) -> Steps:
    inverted, thorough = is_inverted(strip), care > Care.SLIGHT
    job.effort.spend(strip.pixels.size / STRIP_PIXELS_A_STEP)
    thin = strip.bands(12)
    sight = partial(plain_sightings, strip, job.decoder, inverted)
    yield ballot.poll(thin[:6], sight, "fitted")
    if ballot or thorough:
        yield ballot.poll(thin[6:], sight, "fitted")
    if thorough and not ballot:
        yield ballot.poll(thin[:3], partial(plain_sightings, strip, job.decoder, not inverted), "fitted")
    if job.settings.restore == "auto":
        yield from restore_bands(strip, ballot, job, inverted, len(strip.most_edges), care)
    elif job.settings.restore != "off":
        sharp = Strip(strip.frame, strip.pose, strip.height, strip.width, sharpened=True)
        yield ballot.poll(strip.bands(6), partial(plain_sightings, sharp, job.decoder, inverted), "bicubic")
    if thorough and not ballot:
        yield read_stacked(strip, job.decoder, inverted)
