// Numbers and the recorder's events, for people.

export const NO_REPLY = "no reply";

const NUMBERS = new Intl.NumberFormat("en");

/** @param {number} count */
export function formatCount(count) {
  return NUMBERS.format(count);
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value */
function roughly(value) {
  return String(value < 100 ? Number(value.toPrecision(3)) : Math.round(value));
}

/** @param {number} microseconds */
export function formatDuration(microseconds) {
  if (microseconds < 1e3) return `${microseconds} µs`;
  if (microseconds < 1e6) return `${roughly(microseconds / 1e3)} ms`;
  if (microseconds < 60e6) return `${roughly(microseconds / 1e6)} s`;
  const seconds = Math.round(microseconds / 1e6);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  if (bytes < 1024 * 1024) return `${roughly(bytes / 1024)} KiB`;
  return `${roughly(bytes / 1024 / 1024)} MiB`;
}

/** @param {{frame: number | null, line: number | null}} place */
export function formatPlace(place) {
  if (place.frame) return `frame ${place.frame}`;
  return place.line ? `line ${place.line}` : "";
}

/**
 * @param {number} frames
 * @param {number} others rows that are no frames
 */
export function formatRowCounts(frames, others) {
  const parts = [frames && counted(frames, "frame"), others && counted(others, "other row")];
  return parts.filter(Boolean).join(" and ");
}

/** @param {Record<string, string>} members those of an event of an HTTP exchange */
function describeHttpEvent(members) {
  const name = `HTTP #${members.exchange}`;
  switch (members.event) {
    case "request":
      return `${name}: ${members.method ?? ""} ${members.path ?? ""}`;
    case "response":
      return `${name}: status ${members.status}`;
    case "omitted":
      return `${name}: the ${members.direction}'s body is left out (${members.cause})`;
    case "finish": {
      if (!members.by) return `${name} is complete`;
      const status = members.status ? ` with status ${members.status}` : "";
      return `${name} was ended by the ${members.by}${status}${members.detail ? `: ${members.detail}` : ""}`;
    }
    default:
      return `${name}: the ${members.direction} sent something that is no message`;
  }
}

/** @param {Record<string, string>} members those of the event's record that hold no others */
export function describeEvent(members) {
  const sender = members.direction ?? "peer";
  switch (members.event) {
    case "eof":
      return `the ${sender} closed its output`;
    case "stall":
      return `bytes from the ${sender} were held up for ${formatDuration(Number(members.us ?? 0))}`;
    case "broken":
      return `nobody reads what the ${sender} sends any more`;
    case "signal":
      return `signal ${members.signal ?? ""} was passed to the backend`;
    case "died":
      return "the log says that the backend ended by itself";
    case "exit":
      if (members.signal) return `the backend was killed by signal ${members.signal}`;
      return `the backend exited${members.code ? ` with status ${members.code}` : ""}`;
    case "killed":
      return "the tap was killed";
    case "close":
      return "the connection closed";
    case "gap":
      return `missing from the ${sender}: ${members.detail ?? "messages that the recorder dropped"}`;
    case "end":
      return "there is no more of this connection";
    case "unordered":
      return "the recorder may have logged a reply ahead of its request";
    case "origin":
      return `exported from ${members.form ?? "another form"}`;
    default:
      return members.exchange ? describeHttpEvent(members) : (members.event ?? "event");
  }
}
