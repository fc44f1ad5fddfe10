// A job's spec, as people write it.

const DEFAULTS = { method: "auto", scale: "auto", metric: "euclidean", seed: 0 };

export const withoutDefaults = (spec) =>
  Object.fromEntries(Object.entries(spec).filter(([field, value]) => value !== null && value !== DEFAULTS[field]));
