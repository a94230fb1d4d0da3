// Seeded plans, and the times that schedules of them take when nothing but the work takes any time.

export function random(seed) {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** Each feature takes a uniform time between `least` and `most` seconds, and depends on up to two earlier ones. */
export function graph(seed, size, least, most) {
  const next = random(seed);
  return Array.from({ length: size }, (_, index) => {
    const links =
      index === 0 ? [] : Array.from({ length: Math.floor(next() * 3) }, () => `f${Math.floor(next() * index)}`);
    return {
      id: `f${index}`,
      depends_on: [...new Set(links)],
      seconds: Math.round((least + next() * (most - least)) * 10) / 10,
    };
  });
}

/** By feature, the weight of the heaviest chain that starts with it. */
function chains(features, weight) {
  const below = new Map();
  for (const feature of features.toReversed()) {
    below.set(feature.id, (below.get(feature.id) ?? 0) + weight(feature));
    for (const id of feature.depends_on) below.set(id, Math.max(below.get(id) ?? 0, below.get(feature.id)));
  }
  return below;
}

/** Always starts the ready feature of the highest rank. A gate follows each feature, and holds no slot. */
function simulate(features, jobs, gate, rank) {
  const waiting = features.toSorted((a, b) => rank.get(b.id) - rank.get(a.id));
  const landed = new Map();
  const slots = Array(jobs).fill(0);
  const readyAt = ({ depends_on }) => Math.max(0, ...depends_on.map((id) => landed.get(id) ?? Infinity));
  while (waiting.length > 0) {
    const slot = slots.indexOf(Math.min(...slots));
    const now = Math.max(slots[slot], Math.min(...waiting.map(readyAt)));
    const [feature] = waiting.splice(
      waiting.findIndex((one) => readyAt(one) <= now),
      1,
    );
    slots[slot] = now + feature.seconds;
    landed.set(feature.id, slots[slot] + gate);
  }
  return Math.max(...landed.values());
}

/** The best of many schedules that know each feature's time in advance, as no harness can. */
export function idealTime(features, jobs, gate = 0) {
  const rank = chains(features, ({ seconds }) => seconds + gate);
  const next = random(1);
  const shaken = (spread) => new Map(Array.from(rank, ([id, value]) => [id, value * (1 + spread * next())]));
  const tries = Array.from({ length: 200 }, (_, round) => simulate(features, jobs, gate, shaken(round / 400)));
  return Math.min(...tries, blindTime(features, jobs, gate));
}

/** Longest chain first, counted in features: Pawl's own order, with no overhead at all. */
export function blindTime(features, jobs, gate = 0) {
  return simulate(
    features,
    jobs,
    gate,
    chains(features, () => 1),
  );
}
