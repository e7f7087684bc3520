// Adds filters and lists of dtypes to each overview. Without it, the whole table is still there.
// print.html repeats it for each chapter, and other preprocessors act on dollar signs and doubled braces.
addEventListener("DOMContentLoaded", () => {
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const KINDS = { runs: "Runs", no: "Does not run", unknown: "Unknown" };
  const LABELS = { name: "Names or aliases", dtype: "Dtype", opset: "Opset", device: "Device", state: "State", not: "But not on", without: "But not with" };

  // What filter_data.rs wrote, joined to the rows of the table.
  function read(box) {
    const data = JSON.parse(box.previousElementSibling.textContent);
    const { states } = data;
    const named = (hex) => data.dtypes.filter((_, index) => (BigInt("0x0" + hex) >> BigInt(index)) & 1n).map(([name]) => name);
    const coverages = data.coverages.map(([best, shares, partly, otherwise, cell]) => ({
      best: states[best],
      shares: shares.map(([state, dtypes, param]) => ({ state: states[state], dtypes: named(dtypes), param })),
      partly: named(partly),
      otherwise: states[otherwise],
      cell,
    }));
    const rows = [...box.querySelectorAll("tbody tr:not(.ks-group)")].map((element, index) => {
      const [own, aliases, more] = data.rows[index];
      const name = element.cells[0].firstChild.textContent;
      const names = [name, ...aliases.map((alias) => (alias.endsWith(".") ? alias + name : alias))];
      return { ...more, element, name, own, names: names.map(dotted), cells: [...element.cells].slice(1) };
    });
    return { ...data, coverages, rows, named, state: (name) => states.find((state) => state.name === name) };
  }

  // What one device does with one op in one range of opsets, for the dtype that is chosen.
  function answerIn(data, row, column, dtype, [, , indices, marks]) {
    const coverage = data.coverages[indices[column]];
    const share = coverage.shares.find((each) => each.dtypes.includes(dtype));
    if (dtype && !share && !coverage.otherwise) return { state: data.state("no"), coverage, reasons: ["does not take " + dtype] };
    const notes = marks?.[column].filter(([, dtypes]) => !dtype || data.named(dtypes).includes(dtype)).map(([number]) => number);
    if (!dtype) return { state: coverage.best, coverage, notes, reasons: [], cell: coverage.cell };
    if (!share) return { state: coverage.otherwise, coverage, notes, reasons: [] };
    const { state, param } = share;
    const isPartial = coverage.partly.includes(dtype);
    const reasons = [param && "as " + param, isPartial && (state.isUsable ? "not in every mix" : "in the mixes tested")];
    const symbol = isPartial && state.isUsable ? data.some : undefined;
    return { state, coverage, notes, reasons, symbol, isHeldBack: row.isFunction && state.name === "no" };
  }

  // The same for the opset that is chosen, or else for the newest at which the dtype runs.
  function answer(data, row, column, { dtype, opset }) {
    const within = (range) => answerIn(data, row, column, dtype, range);
    const { isImported } = data.devices[column];
    if (opset && row.ranges && !row.hasOwnOpsets) {
      const range = row.ranges.find(([from, to]) => from <= opset && opset <= to);
      return range ? within(range) : { state: data.state(isImported ? "unknown" : "no"), reasons: ["not at opset " + opset] };
    }
    if (!dtype || !row.ranges) return within([0, 0, row.own, row.marks]);
    const answers = row.ranges.map(within);
    const last = answers.findLastIndex(({ state }) => state.isUsable);
    if (last < 0) return answers.findLast(({ state }) => state.name === "unknown") ?? answers.at(-1);
    let first = last;
    while (answers[first - 1]?.state === answers[last].state && row.ranges[first - 1][1] + 1 === row.ranges[first][0]) first--;
    if (isImported || last + 1 < answers.length) answers[last].reasons.push(opsetsIn(row.ranges[first][0], row.ranges[last][1]));
    return answers[last];
  }

  const opsetsIn = (from, to) => (from === to ? "opset " + from : "opsets " + from + (to > 1000 ? "+" : "–" + to));

  const kindOf = (answers) => {
    if (answers.some(({ state }) => state.isUsable)) return "runs";
    return answers.some(({ state }) => state.name === "unknown") ? "unknown" : "no";
  };

  // A cell for an answer, with those footnotes of the one that it replaces that are about it.
  function cellOf(data, { state, reasons, notes, cell, symbol, isHeldBack }, original, isCompact) {
    const label = isHeldBack ? data.heldBack : state.label;
    const words = make("span", cell ? { innerHTML: cell.html } : { textContent: label });
    const marks = [...original.querySelectorAll("sup")].filter((mark) => notes?.includes(Number(mark.textContent)));
    const copies = marks.map((mark) => mark.cloneNode(true));
    const details = reasons.filter(Boolean).map((reason) => make("small", {}, " " + reason));
    const className = "ks-" + state.name;
    if (!isCompact) return make("td", { className }, words, ...copies, ...details);
    const unseen = make("span", { className: "ks-unseen" }, " ", words, ...details);
    return make("td", { className }, cell?.symbol ?? symbol ?? (isHeldBack ? label[0] : state.symbol), unseen, ...copies);
  }

  // `aten::relu`, as `aten.relu.default` and `torch.ops.aten.relu` are too.
  const dotted = (name) => name.toLowerCase().replace("::", ".").replace(/^torch\.ops\.|\.default(?!.)/g, "");
  const lastPart = (name) => name.slice(name.lastIndexOf(".") + 1);

  // Aliases share their prefixes, which count only if a prefix is typed.
  function havingWord(rows, word) {
    const parts = word.split("*");
    const searched = (name, isAlias) => (isAlias && !word.includes(".") ? lastPart(name) : name);
    return rows.filter((row) => row.names.some((name, index) => parts.every((part) => searched(name, index).includes(part))));
  }

  // The ops of exactly this name or glob, or else those that have it after a prefix, or else its overloads.
  function called(rows, word) {
    const glob = word.replace(/[^\w*]/g, (sign) => "\\" + sign).replace(/\*+/g, ".*");
    for (const [before, after] of [["^", "(?!.)"], ["(^|\\.)", "(?!.)"], ["^", "\\.[^.]+(?!.)"]]) {
      const pattern = new RegExp(before + glob + after);
      const matches = rows.filter((row) => row.names.some((name) => pattern.test(name)) && (after === "(?!.)" || row.name.includes("::")));
      if (matches.length) return matches;
    }
    return [];
  }

  // One word finds the names that have it. In a list, a name finds only its own op.
  function findNamed(rows, typed) {
    const words = typed.split(/[\s,;"'`[\]]+/).filter(Boolean);
    const [found, missing] = [new Set(words.length ? [] : rows), []];
    for (const word of words) {
      const matches = (words.length > 1 ? called : havingWord)(rows, dotted(word));
      matches.forEach((row) => found.add(row));
      if (!matches.length) missing.push(word);
    }
    return { found, missing };
  }

  // Each control's options: the value, its label, and the other ways to write it in a link.
  function choicesOf(data) {
    const shares = data.coverages.flatMap((coverage) => coverage.shares);
    const dtypes = new Set(shares.flatMap((share) => share.dtypes));
    const states = new Set([...shares.map((share) => share.state), ...data.coverages.map((coverage) => coverage.best)]);
    const ends = data.rows.flatMap((row) => (!row.hasOwnOpsets && row.ranges) || []).flatMap(([from, to]) => [from, to]).filter((opset) => opset < 1000);
    const opsets = Array.from({ length: ends.reduce((a, b) => Math.max(a, b), 0) }, (_, index) => String(index + 1)).reverse();
    const devices = data.devices.map(({ names }) => [names[0], ...names]);
    const statuses = data.states.filter((state) => states.has(state) && !KINDS[state.name]);
    const dtype = data.dtypes.filter(([name]) => dtypes.has(name)).map((names) => [names[0], ...names]);
    return {
      dtype,
      opset: opsets.map((opset) => [opset, opset]),
      device: devices,
      state: [["all", "All"], ["runs", KINDS.runs, "usable"], ["no", KINDS.no, "held back"], ["unknown", KINDS.unknown], ...statuses.map((state) => [state.name, state.label])],
      not: devices.length > 1 ? devices : [],
      without: dtype,
    };
  }

  // The value that a link means, in any spelling that a directive takes.
  function meant(data, choices, written) {
    const plain = (text) => {
      const lower = text.trim().toLowerCase().replace(/^tensor\((.*)\)/, (_, inner) => inner);
      const prefix = data.prefixes.find((each) => lower.startsWith(each)) ?? "";
      return lower.slice(prefix.length).replace(/[\s_-]|^[^\p{L}\d]+ /gu, "");
    };
    const alike = choices.filter((spellings) => spellings.some((each) => plain(each) === plain(written)));
    return (choices.find(([value]) => value === written) ?? (alike.length === 1 ? alike[0] : []))[0];
  }

  // For each device, its dtypes by status, or only the one that is chosen.
  function describe(data, row) {
    const isTold = (dtype) => !data.dtype || dtype === data.dtype;
    return row.answers.map(({ coverage, state, reasons }, column) => {
      const shares = (coverage?.shares ?? []).map((share) => ({ ...share, dtypes: share.dtypes.filter(isTold) }));
      const told = shares.filter((share) => share.dtypes.length);
      const sentences = (told.length ? told : [{ state, dtypes: reasons.filter(Boolean) }]).flatMap(({ state, dtypes, param }) => {
        const label = row.isFunction && state.name === "no" ? data.heldBack : state.label;
        const rest = (param ? " as " + param : "") + (dtypes.length ? ": " : "") + dtypes.join(", ") + ".";
        return [" ", make("b", { className: "ks-" + state.name }, label), rest];
      });
      const usable = told.filter((share) => share.state.isUsable).flatMap((share) => share.dtypes);
      const partly = usable.filter((dtype) => coverage.partly.includes(dtype));
      const caveat = partly.length ? " Not with every dtype of the other params: " + partly.join(", ") + "." : "";
      return make("p", { className: "ks-aside" }, make("strong", {}, data.devices[column].names[0]), ...sentences, caveat);
    });
  }

  // Everything below works on a view: an overview's data, and its parts in the page.

  function makeControls(choices) {
    const controls = { name: make("input", { type: "text", spellcheck: false, autocomplete: "off" }) };
    for (const [key, options] of Object.entries(choices)) {
      const none = new Option({ opset: "Last usable", not: "–", without: "–" }[key] ?? "Any", "");
      if (options.length) controls[key] = make("select", {}, none, ...options.map(([value, label]) => new Option(label, value)));
    }
    return controls;
  }

  // Sets the controls from the address, and returns a sentence for each part that means nothing here.
  function readLink({ data, choices, controls, prefix }) {
    const misread = [];
    for (const [name, written] of new URLSearchParams(location.search)) {
      if (!name.toLowerCase().startsWith(prefix) || !written) continue;
      const key = name.slice(prefix.length).toLowerCase();
      const value = key === "name" ? written : meant(data, Object.hasOwn(choices, key) ? choices[key] : [], written);
      if (value) controls[key].value = value;
      else misread.push("The link has " + name + "=" + written + ", which is not known here and was ignored.");
    }
    return misread;
  }

  function linkTo({ controls, prefix }) {
    const url = new URL(location);
    for (const [key, control] of Object.entries(controls)) {
      if (control.value) url.searchParams.set(prefix + key, control.value);
      else url.searchParams.delete(prefix + key);
    }
    return url;
  }

  function showAnswers(view, { dtype, opset, without }) {
    const { data, table } = view;
    const key = [dtype, opset, without].join();
    if (key === view.answeredFor) return;
    view.answeredFor = key;
    data.dtype = dtype;
    for (const row of data.rows) {
      const answers = (dtype) => data.devices.map((_, column) => answer(data, row, column, { dtype, opset }));
      row.answers = answers(dtype);
      row.without = without && answers(without);
      row.detail?.firstChild.replaceChildren(...describe(data, row));
      const isAsBuilt = !dtype && !(opset && row.ranges && !row.hasOwnOpsets);
      row.cells.forEach((original, column) => {
        const cell = isAsBuilt ? original : cellOf(data, row.answers[column], original, table.matches(".ks-compact"));
        if (row.element.cells[column + 1] !== cell) row.element.cells[column + 1].replaceWith(cell);
      });
    }
  }

  const on = (data, answers, device) => answers.filter((_, column) => !device || data.devices[column].names[0] === device);

  function hasState(answers, { state, dtype }) {
    if (state === "all" || KINDS[state]) return state === "all" || kindOf(answers) === state;
    const statesOf = (each) => [each.state, ...(dtype ? [] : (each.coverage?.shares ?? []).map((share) => share.state))];
    return answers.flatMap(statesOf).some(({ name }) => name === state);
  }

  // What a row does on the other side of each comparison that is asked for.
  function otherKinds(data, row, { device, not, without }) {
    const kinds = [not && kindOf(on(data, row.answers, not)), without && kindOf(on(data, row.without, device))];
    return kinds.filter(Boolean);
  }

  function totals(data, rows, device) {
    const counts = { runs: 0, no: 0, unknown: 0 };
    rows.forEach((row) => counts[kindOf(on(data, row.answers, device))]++);
    return "On " + (device || "some device") + ": " + counts.runs + " run, " + counts.no + " do not, " + counts.unknown + " unknown.";
  }

  function termsOf({ choices }, { name, dtype, opset, device, state, not, without }) {
    const what = state === "all" ? "" : choices.state.find(([value]) => value === state)[1].toLowerCase();
    const where = [what, device && "on " + device].filter(Boolean).join(" ");
    const dtypes = [dtype && "with " + dtype, without && "not with " + without];
    return [name && "named “" + name + "”", where, not && "not on " + not, ...dtypes, opset && "at opset " + opset].filter(Boolean);
  }

  // The caption, the totals and so a printout all say what is shown.
  function tell(view, chosen, { found, missing, shown, undecided }) {
    const { data, table, caption, noun } = view;
    const terms = termsOf(view, chosen);
    table.caption.textContent = terms.length ? shown.length + " of " + caption + " · " + terms.join(", ") : caption;
    view.heads.forEach(({ total, basis, whole }, column) => {
      const count = shown.filter((row) => row.answers[column].state.isUsable).length;
      total.textContent = count + " " + noun + (count === 1 ? "" : "s");
      if (basis) basis.textContent = terms.length ? data.devices[column].basis : whole;
    });
    const counts = [
      shown.length ? "Showing " + shown.length + " of " + data.rows.length + "." : "No " + noun + " matches these filters.",
      undecided && "For " + undecided + " more, the other side is unknown.",
      (chosen.device || chosen.dtype || chosen.opset) && totals(data, found, chosen.device),
      chosen.not && totals(data, found, chosen.not),
    ];
    const unfound = missing.length && "Nothing here is called " + missing.join(" or ") + ".";
    view.report.value = [...view.misread, unfound, counts.filter(Boolean).join(" ")].filter(Boolean).join("\n");
  }

  function apply(view) {
    const { data, controls } = view;
    const chosen = Object.fromEntries(Object.keys(LABELS).map((key) => [key, controls[key]?.value.trim() ?? ""]));
    // Who names some ops wants to see how each of them fares.
    const usual = chosen.not || chosen.without || (!chosen.name && (chosen.device || chosen.dtype)) ? "runs" : "all";
    controls.state.options[0].text = usual === "runs" ? "Any that runs" : "Any";
    chosen.state ||= usual;
    showAnswers(view, chosen);
    const { found, missing } = findNamed(data.rows, chosen.name);
    const inState = data.rows.filter((row) => found.has(row) && hasState(on(data, row.answers, chosen.device), chosen));
    const possible = inState.filter((row) => !otherKinds(data, row, chosen).includes("runs"));
    const shown = new Set(possible.filter((row) => !otherKinds(data, row, chosen).includes("unknown")));
    for (const row of data.rows) {
      if (row.element.hidden === shown.has(row)) row.element.hidden = !shown.has(row);
      if (row.detail) row.detail.hidden = row.element.hidden;
    }
    for (const { element, members } of view.groups) element.hidden = members.every((member) => member.hidden);
    tell(view, chosen, { found, missing, shown: [...shown], undecided: possible.length - shown.size });
  }

  // Only the first screen is laid out at once. A later body that was in view while nearly empty would be too, so it sits out one frame.
  function resizeBodies({ table }, isTyping) {
    let above = 0;
    const later = [];
    for (const body of table.tBodies) {
      const visible = [...body.rows].filter((row) => !row.hidden).length;
      if (above > 12) later.push(body);
      body.style.containIntrinsicHeight = visible * 3.6 + "em";
      body.style.contentVisibility = above <= 12 ? "visible" : isTyping ? "hidden" : "";
      above += visible;
    }
    const release = ({ style }) => style.contentVisibility === "hidden" && (style.contentVisibility = "");
    requestAnimationFrame(() => setTimeout(() => later.forEach(release)));
  }

  // The row at the top of the box is kept in the history, so that Back returns to it.
  const below = (box, element) => element.getBoundingClientRect().top - box.getBoundingClientRect().top;

  function rememberPlace({ data, box, table, prefix }, url) {
    const body = [...table.tBodies].find((each) => below(box, each) + each.offsetHeight > 0);
    const index = box.scrollTop ? data.rows.findIndex(({ element }) => element.parentNode === body && !element.hidden) : -1;
    const place = index < 0 ? null : [index, below(box, data.rows[index].element)];
    history.replaceState({ ...history.state, [prefix + "top"]: place }, "", url);
  }

  function returnToPlace({ data, box, prefix }) {
    const [index, offset] = history.state?.[prefix + "top"] ?? [];
    if (data.rows[index]) box.scrollTop += below(box, data.rows[index].element) - offset;
  }

  // A long name wraps between its words.
  function allowBreaks({ element, name }) {
    const first = element.cells[0].firstChild;
    const words = name.split(/(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[._:])(?=\w)/);
    (first.firstChild ?? first).replaceWith(...words.flatMap((word) => [make("wbr"), word]).slice(1));
  }

  function makeExpandable(data, row) {
    const button = make("button", { type: "button", ariaLabel: "Dtypes of " + row.name, ariaExpanded: "false" });
    const detail = () => make("td", { colSpan: data.devices.length + 1 }, ...describe(data, row));
    row.element.cells[0].prepend(button);
    row.element.addEventListener("click", (event) => {
      if (event.target.closest("a")) return;
      row.detail?.remove();
      row.detail = row.detail ? null : make("tr", { className: "ks-detail" }, detail());
      if (row.detail) row.element.after(row.detail);
      button.ariaExpanded = String(Boolean(row.detail));
    });
  }

  function viewOf(box, position) {
    const data = read(box);
    const table = box.querySelector("table");
    const [corner, ...headings] = table.tHead.rows[0].cells;
    const heads = headings.map((heading, column) => {
      const details = [...heading.querySelectorAll("small")];
      const basis = data.devices[column].basis && details.pop();
      return { total: details.pop(), basis, whole: basis?.textContent };
    });
    const groups = [];
    for (const element of box.querySelectorAll("tbody tr")) {
      if (element.className) groups.push({ element, members: [] });
      else groups.at(-1)?.members.push(element);
    }
    const choices = choicesOf(data);
    return {
      data, box, table, heads, groups, choices,
      controls: makeControls(choices),
      report: make("output"),
      prefix: "ks" + (position ? position + 1 : "") + "-",
      caption: table.caption.textContent,
      noun: corner.textContent.toLowerCase(),
    };
  }

  function setUp(box, position) {
    const view = viewOf(box, position);
    const { data, table, controls } = view;
    const labels = Object.entries(controls).map(([key, control]) => make("label", {}, LABELS[key], control));
    const filters = make("div", { className: "ks-filters" }, ...labels, view.report);
    box.before(filters);
    view.misread = readLink(view);
    filters.addEventListener("input", () => {
      view.misread = [];
      box.scrollTop &&= 0;
      rememberPlace(view, linkTo(view));
      apply(view);
      resizeBodies(view, true);
    });
    // mdBook turns the page on arrow keys and opens its search on "s".
    filters.addEventListener("keydown", (event) => event.stopPropagation());
    box.addEventListener("scrollend", () => rememberPlace(view));
    box.addEventListener("click", () => rememberPlace(view));
    box.addEventListener("mouseover", ({ target }) => {
      const words = target.querySelector?.(":scope > .ks-unseen");
      if (words) target.title = words.textContent;
    });
    box.addEventListener("focusin", () => (box.style.scrollPaddingTop = table.tHead.offsetHeight + 8 + "px"));

    data.rows.filter((row) => row.name.length > 16).forEach(allowBreaks);
    if (controls.dtype) {
      table.classList.add("ks-expands");
      data.rows.forEach((row) => makeExpandable(data, row));
    }
    if (position === 0) {
      const onclick = () => (controls.name.focus(), false);
      document.body.prepend(make("a", { className: "ks-skip", href: "#", onclick }, "Skip to the filters"));
    }
    apply(view);
    resizeBodies(view, false);
    returnToPlace(view);
  }

  document.querySelectorAll(".ks-overview").forEach((box, position) => {
    if (!box.dataset.ready) setUp(box, position);
    box.dataset.ready = "true";
  });
});
