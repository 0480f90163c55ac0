"""Expectations about who waits for whom, from a call's record of the runtime."""

from collections.abc import Sequence

from grader.checks.values import expect
from grader.record import Activity, Event

# Polling is waiting, and cudaFree waits for the device.
WAITS = {"cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize"}
WAITS |= {"cudaStreamQuery", "cudaEventQuery", "cudaEventElapsedTime", "cudaFree", "cudaFreeHost"}


def host_waits(activity: Activity) -> list[Event]:
    """With the polls that found the work unfinished."""
    return [call for call in activity.calls if call["name"].removesuffix("_ptsz") in WAITS]


def _follows(activity: Activity, earlier: Event, later: Event) -> bool:
    """Whether anything holds `later` back. A wait between them is taken to be for `earlier`."""
    streams = {earlier["stream"], later["stream"]}
    apart = {call["stream"] for call in activity.calls if call.get("non_blocking")}
    if len(streams) == 1 or (0 in streams and not streams & apart):
        return True
    held = [
        c for c in activity.calls_named("cudaStreamWaitEvent") if c["stream"] == later["stream"]
    ]
    return any(earlier["seq"] < wait["seq"] < later["seq"] for wait in held + host_waits(activity))


def expect_events_around(
    activity: Activity, start: Event, work: Sequence[Event], stop: Event
) -> None:
    """On a GPU too, these launches or copies lie between the two calls of cudaEventRecord."""
    expect(
        _follows(activity, start, work[0]) and _follows(activity, work[-1], stop),
        "events in the stream of the work",
        "events in another stream, which is not ordered with it",
        "an event is stamped when its own stream gets to it, so it times only what that stream "
        "waits for; record both in the stream that does the work",
    )
