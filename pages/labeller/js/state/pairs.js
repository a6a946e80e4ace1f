// Link proposals, as in rncrf/text/pairs.py. `heads[i]` is token i's head, or -1 for a root.
// A range is { first, last }: the indices of a span's tokens, both included.

const ARC_COST = 2;

function ancestry(heads, index) {
  const chain = [index];
  while (heads[chain.at(-1)] >= 0) chain.push(heads[chain.at(-1)]);
  return chain;
}

// The way between two tokens. Where they share no tree, it goes by way of both roots.
function routeBetween(heads, start, end) {
  const up = ancestry(heads, start);
  const down = ancestry(heads, end);
  const height = up.findIndex((index) => down.includes(index));
  if (height < 0) return { tokens: [...up, ...down.reverse()], joined: false };
  const descent = down.slice(0, down.indexOf(up[height]) + 1).reverse();
  return { tokens: [...up.slice(0, height), ...descent], joined: true };
}

function routesBetween(heads, a, b) {
  const routes = [];
  for (let i = a.first; i <= a.last; i++) {
    for (let j = b.first; j <= b.last; j++) routes.push(routeBetween(heads, i, j));
  }
  return routes;
}

function linkDistance(heads, a, b) {
  const costs = routesBetween(heads, a, b).map(({ tokens, joined }) => {
    const arcs = joined ? tokens.length - 1 : tokens.length;
    return ARC_COST * arcs + Math.abs(tokens[0] - tokens.at(-1));
  });
  return Math.min(...costs);
}

// The tokens on the shortest way from `a` to `b`, or none if no tree joins them.
export function dependencyPath(heads, a, b) {
  const routes = routesBetween(heads, a, b).filter((route) => route.joined);
  return routes.sort((x, y) => x.tokens.length - y.tokens.length)[0]?.tokens ?? [];
}

// Takes ranges in text order, and returns [{ aspect, opinion }] of those same objects.
export function proposeLinks(heads, aspects, opinions) {
  const candidates = aspects.flatMap((aspect) =>
    opinions.map((opinion) => ({ aspect, opinion, cost: linkDistance(heads, aspect, opinion) })),
  );
  const partners = new Map([...aspects, ...opinions].map((range) => [range, 0]));
  const fewest = (link) => Math.min(partners.get(link.aspect), partners.get(link.opinion));
  const count = (link, change) => {
    for (const end of [link.aspect, link.opinion]) partners.set(end, partners.get(end) + change);
  };

  const chosen = [];
  for (const link of candidates.toSorted((x, y) => x.cost - y.cost)) {
    if (fewest(link) > 0) continue;
    count(link, 1);
    chosen.push(link);
  }
  const kept = new Set(chosen);
  for (const link of chosen.reverse()) {
    if (fewest(link) < 2) continue;
    count(link, -1);
    kept.delete(link);
  }
  return candidates.filter((link) => kept.has(link)).map(({ aspect, opinion }) => ({ aspect, opinion }));
}
