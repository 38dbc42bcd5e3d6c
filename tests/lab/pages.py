"""Making a page's events, and reading the page."""

from gas._base.trace import Trace, TraceEvent

PAINTED_WORDS = """() => {
  const words = [];
  pen.fillText = (text) => words.push(text);
  paint();
  delete pen.fillText;
  return words;
}"""


def event(time, kind, name, machine="server", actor="alice", key=None, predicted=False, **detail):
    return TraceEvent(time, machine, kind, actor, name, key, predicted, detail)


def trace_of(events):
    trace = Trace()
    trace.events += events
    return trace


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#moment h2")


def states(page, time=None):
    if time is not None:
        page.evaluate("(time) => goTo(time)", time)
    return [" ".join(text.split()) for text in page.locator("#state .machine").all_inner_texts()]
