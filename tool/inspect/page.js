'use strict';
const byId = (id) => document.getElementById(id);
const report = JSON.parse(byId('report').textContent);

// Each option on the page, with the one thing that it shows: a line, a state or a frame item.
let options = [];
let shown;

function add(parent, tag, className, text = '') {
  const element = parent.appendChild(document.createElement(tag));
  element.className = className;
  element.textContent = text;
  return element;
}

function offer(pane, element, thing) {
  element.setAttribute('role', 'option');
  element.setAttribute('tabindex', options.at(-1)?.pane === pane ? -1 : 0);
  const option = {pane, element, ...thing};
  element.addEventListener('focus', () => select(option));
  element.addEventListener('click', () => element.focus());
  options.push(option);
}

const holds = (item, state) => state.label > 0 && (item.states?.includes(state.label) ?? true);

// The lines, states and items that belong to what was chosen.
function related({line, state, item}) {
  const {states} = shown.function;
  const items = shown.instance?.frame ?? [];
  if (state) return {lines: [state.line], states: [state], items: items.filter((each) => holds(each, state))};
  if (item) return {lines: [item.line], states: states.filter((each) => holds(item, each)), items: [item]};
  return {
    lines: [line],
    states: states.filter((each) => each.line === line),
    items: items.filter((each) => each.line === line),
  };
}

function explain({state, item}) {
  if (item) return `${item.name}: ${item.why}.`;
  if (!state?.call) return '';
  return `State ${state.label} waits on ${state.call}. Alive: ${state.alive.join(', ') || 'nothing'}.`;
}

function select(chosen) {
  const {lines, states, items} = related(chosen);
  const scrolled = new Set([chosen.pane]);
  for (const option of options) {
    const lit = option === chosen || (option.line != null && lines.includes(option.line)) ||
        states.includes(option.state) || items.includes(option.item);
    option.element.classList.toggle('lit', lit);
    option.element.setAttribute('aria-selected', option === chosen);
    if (option.pane === chosen.pane) option.element.setAttribute('tabindex', option === chosen ? 0 : -1);
    if (lit && !scrolled.has(option.pane)) {
      scrolled.add(option.pane);
      option.element.scrollIntoView({block: 'nearest', inline: option.state ? 'nearest' : 'start'});
    }
  }
  byId('details').textContent = explain(chosen);
}

function showLines(pane, lines) {
  for (const {text, line} of lines) {
    const element = add(pane, 'div', '', text);
    element.dataset.line = line ?? '';
    offer(pane, element, {line});
  }
}

function showStates(pane, diagram) {
  // Graphviz has escaped the text in it. A machine that is too large to draw is listed.
  if (diagram) pane.innerHTML = diagram;
  for (const state of shown.function.states) {
    const element = diagram ? pane.querySelector(`.state${state.label}`) :
                              add(pane, 'div', '', `${state.label}: ${state.call ?? 'entry'}`);
    offer(pane, element, {state});
  }
}

function showFrame(pane, instance) {
  byId('frame-title').textContent = instance?.frame_size ? `Frame: ${instance.frame_size} bytes` : 'No frame';
  for (const item of instance?.frame ?? []) {
    const row = add(pane, 'div', '');
    const bar = add(add(row, 'span', 'track'), 'span', `bar ${item.kind}`);
    bar.style.marginLeft = `${100 * item.offset / instance.frame_size}%`;
    bar.style.width = `${100 * item.size / instance.frame_size}%`;
    add(row, 'span', 'bytes', `${item.offset} +${item.size}`);
    add(row, 'span', '', `${item.name}: ${item.type}`);
    offer(pane, row, {item});
  }
}

function show() {
  const index = byId('function').selectedIndex;
  const current = report.functions[index];
  shown = {function: current, instance: current.instances[byId('instance').selectedIndex]};
  options = [];
  for (const pane of document.querySelectorAll('.pane')) pane.replaceChildren();
  showLines(byId('source'), current.source);
  showLines(byId('code'), current.code);
  showStates(byId('diagram'), report.diagrams[index]);
  showFrame(byId('frame'), shown.instance);
  byId('summary').textContent = `${current.file}:${current.line}, ${current.form}. ` +
      (shown.instance?.stack.summary ?? 'This file does not instantiate it.');
  byId('details').textContent = 'Select a line, a state or a slot. Tab changes the pane; the arrow keys move in it.';
}

function showFunction() {
  const {instances} = report.functions[byId('function').selectedIndex];
  byId('instance').replaceChildren(...instances.map((each) => new Option(each.name)));
  show();
}

document.addEventListener('keydown', (event) => {
  const at = options.findIndex((each) => each.element === event.target);
  const next = options[at + {ArrowUp: -1, ArrowDown: 1}[event.key]];
  if (at < 0 || next?.pane !== options[at].pane) return;
  event.preventDefault();
  next.element.focus();
});

document.title = `${report.title} - Fermata`;
byId('function').append(...report.functions.map((each) => new Option(`${each.name}, line ${each.line}`)));
byId('function').addEventListener('change', showFunction);
byId('instance').addEventListener('change', show);
if (report.functions.length > 0) {
  showFunction();
} else {
  byId('summary').textContent = 'This file defines no suspend function.';
}
