"""A case's launches, copies and waits, in the order of issue or in modelled time, by stream."""

from dataclasses import dataclass, replace

from grader.record import Activity, Event

MOST_STEPS = 24
HOST = (-1, 0)
# The calls that order work. Others, such as cudaSetDevice, are left out.
IN_STREAM = {"cudaEventRecord": "record", "cudaStreamWaitEvent": "wait"}
ON_HOST = ("cudaDeviceSynchronize", "cudaStreamSynchronize", "cudaEventSynchronize")


@dataclass(frozen=True)
class Step:
    seq: int
    row: tuple[int, int]  # the device, or -1 for the host; and the stream
    kind: str  # kernel, copy or order
    label: str
    detail: str
    start: float = 0  # modelled seconds
    end: float = 0


@dataclass(frozen=True)
class Timeline:
    rows: dict[tuple[int, int], str]  # with their names, from the top
    steps: list[Step]
    total: int


def _row(device: int, stream: int) -> tuple[int, int]:
    """Each device has a default stream, 0. Any other is the same whichever device is current."""
    return (0, stream) if stream else (device, 0)


def _launch(launch: Event) -> Step:
    grid, block = (" x ".join(map(str, launch[part])) for part in ("grid", "block"))
    detail = f"{launch['kernel']}: a grid of {grid}, blocks of {block}"
    return Step(launch["seq"], _row(launch["device"], launch["stream"]), "kernel", "kernel", detail)


def _copy(copy: Event, calls: list[Event]) -> Step:
    devices = [copy["from_device"], copy["to_device"]]
    short = "→".join("H" if device < 0 else str(device) for device in devices)
    ends = [
        {"host": "pageable host memory", "pinned": "pinned host memory"}.get(
            copy[end], f"device {copy[f'{end}_device']}"
        )
        for end in ("from", "to")
    ]
    detail = f"{copy['bytes']} bytes from {ends[0]} to {ends[1]}"
    detail += ", asynchronous" if copy["async"] else ""
    # The call is recorded after the copy that it makes, and knows whose default stream that was.
    call = next((call for call in calls if call["seq"] > copy["seq"]), {"device": max(devices)})
    return Step(copy["seq"], _row(call["device"], copy["stream"]), "copy", short, detail)


def _call(call: Event) -> Step | None:
    name = call["name"].removesuffix("WithFlags")
    if name in IN_STREAM:
        return Step(
            call["seq"], _row(call["device"], call["stream"]), "order", IN_STREAM[name], name
        )
    return Step(call["seq"], HOST, "order", "sync", name) if name in ON_HOST else None


def _work(activity: Activity) -> list[Step]:
    return [*map(_launch, activity.launches), *(_copy(c, activity.calls) for c in activity.copies)]


def timeline_of(activity: Activity) -> Timeline | None:
    """None where there is too little for an order to matter."""
    steps = _work(activity)
    return _laid_out([*steps, *filter(None, map(_call, activity.calls))]) if steps[1:] else None


def modelled_timeline(activity: Activity) -> Timeline | None:
    """Times count from the first start. None where there is only one step."""
    events = [*activity.launches, *activity.copies]
    if len(events) < 2:
        return None
    zero = min(event["modelled_start"] for event in events)
    return _laid_out(
        [
            replace(step, start=event["modelled_start"] - zero, end=event["modelled_end"] - zero)
            for step, event in zip(_work(activity), events, strict=True)
        ]
    )


def _laid_out(steps: list[Step]) -> Timeline:
    shown = sorted(steps, key=lambda step: step.seq)[:MOST_STEPS]
    rows = {
        (device, stream): f"stream {stream}" if stream else f"device {device}"
        for device, stream in sorted({step.row for step in shown}, key=lambda row: row[::-1])
    }
    return Timeline(rows | ({HOST: "host"} if HOST in rows else {}), shown, len(steps))
