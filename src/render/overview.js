// Adds filters and lists of dtypes to each overview. Without it, the whole table is still there.
// print.html repeats it for each chapter, and other preprocessors act on dollar signs and doubled braces.
addEventListener("DOMContentLoaded", () => {
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };
  const KINDS = { runs: "Runs", no: "Does not run", unknown: "Unknown" };
  const LABELS = { name: "Names or aliases", dtype: "Dtype", opset: "Opset", device: "Device", state: "State", not: "But not on" };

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
      return { ...more, element, name, own, names: names.map((each) => each.toLowerCase()), cells: [...element.cells].slice(1) };
    });
    return { ...data, coverages, rows, state: (name) => states.find((state) => state.name === name) };
  }

  // What one device does with one op, for the dtype and the opset that are chosen.
  function answer(data, row, column, { dtype, opset }) {
    const isAtOpset = opset && row.ranges;
    const indices = isAtOpset ? row.ranges.find(([from, to]) => from <= opset && opset <= to)?.[2] : row.own;
    const coverage = data.coverages[indices?.[column]];
    if (!coverage) return { state: data.state(data.devices[column].isImported ? "unknown" : "no"), reasons: ["not at opset " + opset] };
    const reasons = isAtOpset ? [] : [row.opsets?.[column]];
    if (!dtype) return { state: coverage.best, coverage, reasons, cell: coverage.cell };
    const share = coverage.shares.find((each) => each.dtypes.includes(dtype));
    if (!share) return { state: coverage.otherwise ?? data.state("no"), coverage, reasons: coverage.otherwise ? [] : ["does not take " + dtype] };
    const isPartial = coverage.partly.includes(dtype);
    reasons.push(share.param && "as " + share.param, isPartial && (share.state.isUsable ? "not in every mix" : "in the mixes tested"));
    return { state: share.state, coverage, reasons, isHeldBack: row.isFunction && share.state.name === "no" };
  }

  const kindOf = (answers) => {
    if (answers.some(({ state }) => state.isUsable)) return "runs";
    return answers.some(({ state }) => state.name === "unknown") ? "unknown" : "no";
  };

  // A cell for an answer, with the footnotes of the one that it replaces.
  function cellOf(data, { state, reasons, cell, isHeldBack }, original, isCompact) {
    const label = isHeldBack ? data.heldBack : state.label;
    const words = make("span", cell ? { innerHTML: cell.html } : { textContent: label });
    const marks = [...original.querySelectorAll("sup")].map((mark) => mark.cloneNode(true));
    const details = reasons.filter(Boolean).map((reason) => make("small", {}, " " + reason));
    const className = "ks-" + state.name;
    if (!isCompact) return make("td", { className }, words, ...marks, ...details);
    const symbol = cell?.symbol ?? (isHeldBack ? label[0] : state.symbol);
    return make("td", { className }, symbol, make("span", { className: "ks-unseen" }, " ", words, ...details), ...marks);
  }

  // One word finds the names that have it. In a list, a whole name finds only its own op.
  function findNamed(rows, typed) {
    const words = typed.toLowerCase().split(/[\s,;]+/).filter(Boolean);
    const [found, missing] = [new Set(words.length ? [] : rows), []];
    for (const word of words) {
      // Aliases share their prefixes, which count only if a prefix is typed.
      const searched = (name, isAlias) => (isAlias && !word.includes(".") ? name.slice(name.lastIndexOf(".") + 1) : name);
      const parts = word.split("*");
      let matches = words.length > 1 ? rows.filter((row) => row.names.some((name, index) => searched(name, index) === word)) : [];
      if (!matches.length) matches = rows.filter((row) => row.names.some((name, index) => parts.every((part) => searched(name, index).includes(part))));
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
    const ends = data.rows.flatMap((row) => row.ranges ?? []).flatMap(([from, to]) => [from, to]).filter((opset) => opset < 1000);
    const opsets = Array.from({ length: ends.reduce((a, b) => Math.max(a, b), 0) }, (_, index) => String(index + 1)).reverse();
    const devices = data.devices.map(({ names }) => [names[0], ...names]);
    const statuses = data.states.filter((state) => states.has(state) && !KINDS[state.name]);
    return {
      dtype: data.dtypes.filter(([name]) => dtypes.has(name)).map((names) => [names[0], ...names]),
      opset: opsets.map((opset) => [opset, opset]),
      device: devices,
      state: [["all", "All"], ["runs", KINDS.runs, "usable"], ["no", KINDS.no, "held back"], ["unknown", KINDS.unknown], ...statuses.map((state) => [state.name, state.label])],
      not: devices.length > 1 ? devices : [],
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

  function describe(data, row) {
    return row.answers.map(({ coverage, state }, column) => {
      const shares = coverage?.shares.length ? coverage.shares : [{ state, dtypes: [] }];
      const sentences = shares.flatMap(({ state, dtypes, param }) => {
        const label = row.isFunction && state.name === "no" ? data.heldBack : state.label;
        return [" ", make("b", { className: "ks-" + state.name }, label), (param ? " as " + param : "") + (dtypes.length ? ": " : "") + dtypes.join(", ") + "."];
      });
      const partly = coverage?.partly.length ? " Not with every dtype of the other params: " + coverage.partly.join(", ") + "." : "";
      return make("p", { className: "ks-aside" }, make("strong", {}, data.devices[column].names[0]), ...sentences, partly);
    });
  }

  function setUp(box, position) {
    const data = read(box);
    const { rows, devices } = data;
    const table = box.querySelector("table");
    const choices = choicesOf(data);
    const parameter = (key) => "ks" + (position ? position + 1 : "") + "-" + key;

    const controls = { name: make("input", { type: "text", spellcheck: false, autocomplete: "off" }) };
    for (const [key, options] of Object.entries(choices)) {
      const none = new Option({ opset: "Newest", not: "–" }[key] ?? "Any", "");
      if (options.length) controls[key] = make("select", {}, none, ...options.map(([value, label]) => new Option(label, value)));
    }
    const report = make("output");
    const labels = Object.entries(controls).map(([key, control]) => make("label", {}, LABELS[key], control));
    const filters = make("div", { className: "ks-filters" }, ...labels, report);
    box.before(filters);

    let misread = [];
    for (const [name, written] of new URLSearchParams(location.search)) {
      const key = name.slice(parameter("").length).toLowerCase();
      if (!name.toLowerCase().startsWith(parameter("")) || !written) continue;
      const value = key === "name" ? written : meant(data, Object.hasOwn(choices, key) ? choices[key] : [], written);
      if (value) controls[key].value = value;
      else misread.push("The link has " + name + "=" + written + ", which is not known here and was ignored.");
    }

    const titled = [];
    for (const element of box.querySelectorAll("tbody tr")) {
      if (element.className) titled.push({ element, members: [] });
      else titled.at(-1)?.members.push(element);
    }
    const caption = table.caption.textContent;
    const noun = table.tHead.rows[0].cells[0].textContent.toLowerCase();
    const heads = devices.map((device, column) => {
      const details = [...table.tHead.rows[0].cells[column + 1].querySelectorAll("small")];
      const basis = device.basis && details.pop();
      return { total: details.pop(), basis, whole: basis?.textContent };
    });

    let answeredFor;
    function showAnswers(chosen) {
      const key = chosen.dtype + " " + chosen.opset;
      if (key === answeredFor) return;
      answeredFor = key;
      for (const row of rows) {
        row.answers = devices.map((_, column) => answer(data, row, column, chosen));
        row.detail?.firstChild.replaceChildren(...describe(data, row));
        row.cells.forEach((original, column) => {
          const isAsBuilt = !chosen.dtype && !(chosen.opset && row.ranges);
          const cell = isAsBuilt ? original : cellOf(data, row.answers[column], original, table.matches(".ks-compact"));
          if (row.element.cells[column + 1] !== cell) row.element.cells[column + 1].replaceWith(cell);
        });
      }
    }

    const on = (row, device) => row.answers.filter((_, column) => !device || devices[column].names[0] === device);
    const hasState = (answers, { state, dtype }) => {
      if (state === "all" || KINDS[state]) return state === "all" || kindOf(answers) === state;
      return answers.some((each) => each.state.name === state || (!dtype && each.coverage?.shares.some((share) => share.state.name === state)));
    };
    const totals = (named, device) => {
      const counts = { runs: 0, no: 0, unknown: 0 };
      named.forEach((row) => counts[kindOf(on(row, device))]++);
      return "On " + (device || "some device") + ": " + counts.runs + " run, " + counts.no + " do not, " + counts.unknown + " unknown.";
    };

    // The caption, the totals and so a printout all say what is shown.
    function tell(chosen, { found, missing }, shown) {
      const { name, dtype, opset, device, state, not } = chosen;
      const what = state === "all" ? "" : choices.state.find(([value]) => value === state)[1].toLowerCase();
      const terms = [name && "named “" + name + "”", [what, device && "on " + device].filter(Boolean).join(" "), not && "not on " + not, dtype && "with " + dtype, opset && "at opset " + opset].filter(Boolean);
      table.caption.textContent = terms.length ? shown.length + " of " + caption + " · " + terms.join(", ") : caption;
      heads.forEach(({ total, basis, whole }, column) => {
        const count = shown.filter((row) => row.answers[column].state.isUsable).length;
        total.textContent = count + " " + noun + (count === 1 ? "" : "s");
        if (basis) basis.textContent = terms.length ? devices[column].basis : whole;
      });
      const count = shown.length ? "Showing " + shown.length + " of " + rows.length + "." : "No " + noun + " matches these filters.";
      const sums = [(device || dtype || opset) && totals(found, device), not && totals(found, not)];
      const lines = [...misread, missing.length && "Nothing here is called " + missing.join(" or ") + ".", [count, ...sums].filter(Boolean).join(" ")];
      report.value = lines.filter(Boolean).join("\n");
    }

    function apply() {
      const chosen = Object.fromEntries(Object.keys(LABELS).map((key) => [key, controls[key]?.value.trim() ?? ""]));
      // Who names some ops wants to see how each of them fares.
      const usual = chosen.not || (!chosen.name && (chosen.device || chosen.dtype)) ? "runs" : "all";
      controls.state.options[0].text = usual === "runs" ? "Any that runs" : "Any";
      chosen.state ||= usual;
      showAnswers(chosen);
      const named = findNamed(rows, chosen.name);
      const isShown = (row) => named.found.has(row) && hasState(on(row, chosen.device), chosen) && (!chosen.not || kindOf(on(row, chosen.not)) === "no");
      const shown = new Set(rows.filter(isShown));
      for (const row of rows) {
        if (row.element.hidden === shown.has(row)) row.element.hidden = !shown.has(row);
        if (row.detail) row.detail.hidden = row.element.hidden;
      }
      for (const { element, members } of titled) element.hidden = members.every((member) => member.hidden);
      tell(chosen, named, [...shown]);
    }

    // Only the first screen is laid out at once. A later body that was in view while nearly empty would be too, so it sits out one frame.
    function resizeBodies(isTyping) {
      let above = 0;
      const later = [];
      for (const body of table.tBodies) {
        const visible = [...body.rows].filter((row) => !row.hidden).length;
        if (above > 12) later.push(body);
        Object.assign(body.style, { containIntrinsicHeight: visible * 3.6 + "em", contentVisibility: above <= 12 ? "visible" : isTyping ? "hidden" : "" });
        above += visible;
      }
      requestAnimationFrame(() => setTimeout(() => later.forEach((body) => body.style.contentVisibility === "hidden" && (body.style.contentVisibility = ""))));
    }

    // The row at the top of the box is kept in the history, so that Back returns to it.
    const below = (element) => element.getBoundingClientRect().top - box.getBoundingClientRect().top;
    function remember(url) {
      const body = [...table.tBodies].find((each) => below(each) + each.offsetHeight > 0);
      const index = box.scrollTop ? rows.findIndex(({ element }) => element.parentNode === body && !element.hidden) : -1;
      history.replaceState({ ...history.state, [parameter("top")]: index < 0 ? null : [index, below(rows[index].element)] }, "", url);
    }
    box.addEventListener("scrollend", () => remember());
    box.addEventListener("click", () => remember());

    filters.addEventListener("input", () => {
      misread = [];
      box.scrollTop &&= 0;
      const url = new URL(location);
      for (const [key, control] of Object.entries(controls)) {
        if (control.value) url.searchParams.set(parameter(key), control.value);
        else url.searchParams.delete(parameter(key));
      }
      remember(url);
      apply();
      resizeBodies(true);
    });
    // mdBook turns the page on arrow keys and opens its search on "s".
    filters.addEventListener("keydown", (event) => event.stopPropagation());

    // A long name wraps between its words.
    for (const { element, name } of rows.filter((row) => row.name.length > 16)) {
      const first = element.cells[0].firstChild;
      (first.firstChild ?? first).replaceWith(...name.split(/(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[._:])(?=\w)/).flatMap((word) => [make("wbr"), word]).slice(1));
    }
    if (controls.dtype) {
      table.classList.add("ks-expands");
      for (const row of rows) {
        const button = make("button", { type: "button", ariaLabel: "Dtypes of " + row.name, ariaExpanded: "false" });
        row.element.cells[0].prepend(button);
        row.element.addEventListener("click", (event) => {
          if (event.target.closest("a")) return;
          row.detail?.remove();
          row.detail = row.detail ? null : make("tr", { className: "ks-detail" }, make("td", { colSpan: devices.length + 1 }, ...describe(data, row)));
          if (row.detail) row.element.after(row.detail);
          button.ariaExpanded = String(Boolean(row.detail));
        });
      }
    }
    box.addEventListener("mouseover", ({ target }) => {
      const words = target.querySelector?.(":scope > .ks-unseen");
      if (words) target.title = words.textContent;
    });
    box.addEventListener("focusin", () => (box.style.scrollPaddingTop = table.tHead.offsetHeight + 8 + "px"));
    if (position === 0) {
      const onclick = () => (controls.name.focus(), false);
      document.body.prepend(make("a", { className: "ks-skip", href: "#", onclick }, "Skip to the filters"));
    }

    apply();
    resizeBodies(false);
    const [index, offset] = history.state?.[parameter("top")] ?? [];
    if (rows[index]) box.scrollTop += below(rows[index].element) - offset;
  }

  document.querySelectorAll(".ks-overview").forEach((box, position) => {
    if (!box.dataset.ready) setUp(box, position);
    box.dataset.ready = "true";
  });
});
