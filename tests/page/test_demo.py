from edge import Reader, Tracker
from edge.service.config import Config
from edge.service.sources import demo


def test_the_belt_has_a_label_that_takes_fusion_and_one_that_cannot_be_read():
    reader = Reader()
    tracker, events, read_alone = Tracker(reader), [], set()
    with demo.frames(Config(source="demo:10")) as frames:
        for index, frame in enumerate(frames):
            events += tracker.update(frame.image, frame.time)
            if index % 3 == 0:
                read_alone |= {read.text for read in reader.read(frame.image)}
    events += tracker.finish()
    texts = [event.read.text for event in events if event.kind == "read"]
    (fused,) = set(texts) - read_alone
    assert len(texts) == 9 and fused.startswith("FUSED")
    assert [event.reason for event in events if event.kind == "no-read"] == ["damaged"]
