// Instants as the reader's clock shows them. "Now" is the server's, which a test clock may have frozen.

import { h } from "./dom.js";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
// The console speaks English, and writes dates and hours as the reader's kind of English does.
const LOCALE = navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag)) ?? "en-GB";
const DATE = { weekday: "short", day: "numeric", month: "short" };
const STYLES = {
  clock: { timeStyle: "short" },
  date: DATE,
  dateAndYear: { ...DATE, year: "numeric" },
  full: { dateStyle: "full", timeStyle: "long" },
  parts: { year: "numeric", month: "2-digit", day: "2-digit" },
};

export let zone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
let now = new Date();
const formats = new Map();

/** For a browser whose zone the server does not know. */
export function fallBackToUtc() {
  zone = "UTC";
  formats.clear();
}

export function setNow(instant) {
  now = new Date(instant);
}

function format(style) {
  if (!formats.has(style)) {
    formats.set(style, new Intl.DateTimeFormat(LOCALE, { ...STYLES[style], timeZone: zone }));
  }
  return formats.get(style);
}

/** The local date, as `2027-03-01`. */
export function dateOf(instant = now) {
  const parts = format("parts").formatToParts(new Date(instant));
  return ["year", "month", "day"].map((type) => parts.find((part) => part.type === type).value).join("-");
}

export const clock = (instant) => format("clock").format(new Date(instant));

/** A date without a zone, such as `2027-03-01`. */
export const calendarDate = (date, options = DATE) =>
  new Date(date).toLocaleDateString(LOCALE, { ...options, timeZone: "UTC" });

export function day(instant) {
  const [date, today] = [dateOf(instant), dateOf()];
  const near = ["yesterday", "today", "tomorrow"][(Date.parse(date) - Date.parse(today)) / DAY_MS + 1];
  return (
    near ?? format(date.startsWith(today.slice(0, 4)) ? "date" : "dateAndYear").format(new Date(instant))
  );
}

export const dayAndClock = (instant) => `${day(instant)} at ${clock(instant)}`;

export function duration(ms) {
  const minutes = Math.round(ms / MINUTE_MS);
  if (ms < MINUTE_MS) return `${Math.round(ms / 1000)} s`;
  if (minutes < 90) return `${minutes} min`;
  return ms < 2 * DAY_MS ? `${Math.round(minutes / 60)} h` : `${Math.round(ms / DAY_MS)} days`;
}

export function fromNow(instant) {
  const ms = new Date(instant) - now;
  if (Math.abs(ms) < MINUTE_MS) return ms > 0 ? "in under a minute" : "just now";
  return ms > 0 ? `in ${duration(ms)}` : `${duration(-ms)} ago`;
}

/** A <time> that shows `text`, and the whole instant to a pointer. */
export const time = (instant, text = dayAndClock(instant)) =>
  h("time", { datetime: instant, title: format("full").format(new Date(instant)) }, text);
