// The cells of a row that compares two times.

export function ratio(time, beside, unit = "ms") {
  return { measured: `${time.toFixed(1)} ${unit} and ${beside.toFixed(1)} ${unit}`, result: time / beside };
}
