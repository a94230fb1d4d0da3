class Markup extends String {}

/** Escapes every value, except what this tag made itself, so that templates can nest. */
export function html(parts, ...values) {
  return new Markup(String.raw({ raw: parts }, ...values.map(render)));
}

function render(value) {
  if (value instanceof Markup) return value;
  if (Array.isArray(value)) return value.map(render).join('');
  return String(value ?? '').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
