// Adds filters and lists of dtypes to each overview. Without it, the whole table is still there.
// print.html repeats it for each chapter, and other preprocessors act on dollar signs and doubled braces.
addEventListener("DOMContentLoaded", () => {
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
  };

  document.querySelectorAll(".ks-overview").forEach((box, position) => {
    if (box.dataset.ready) return;
    box.dataset.ready = "true";
    const [dtypes, devices, states, packed, packedRows] = JSON.parse(box.previousElementSibling.textContent);
    const stateOf = (index) => ({ name: states[index][0], label: states[index][1], usable: states[index][2] });
    const named = (hex) => dtypes.filter((_, index) => (BigInt("0x0" + hex) >> BigInt(index)) & 1n);
    const coverages = packed.map(([groups, partly]) => ({
      groups: groups.map(([state, members]) => ({ ...stateOf(state), dtypes: named(members) })),
      partly: named(partly),
    }));
    const rows = [...box.querySelectorAll("tbody tr:not(.ks-group)")].map((element, index) => ({
      element,
      name: element.cells[0].firstChild.textContent,
      names: [element.cells[0].firstChild.textContent, ...packedRows[index][2].map((alias) => (alias.endsWith(".") ? alias + element.cells[0].firstChild.textContent : alias))].map((name) => name.toLowerCase()),
      param: packedRows[index][0],
      coverage: packedRows[index][1].map((at) => coverages[at]),
      cells: [...element.cells].slice(1),
    }));
    const groupOf = (coverage, dtype) => coverage.groups.find((group) => group.dtypes.includes(dtype));

    const select = (options) => make("select", {}, new Option("Any", ""), ...options.map(([value, label]) => new Option(label, value)));
    const groupsInUse = rows.flatMap((row) => row.coverage.flatMap((each) => each.groups.map((group) => [row.param, group])));
    const dtypesInUse = new Set(groupsInUse.flatMap(([param, group]) => (param ? group.dtypes : [])));
    const controls = {
      name: make("input", { type: "text", spellcheck: false, autocomplete: "off" }),
      device: select(devices.map((device) => [device, device])),
      dtype: select(dtypes.filter((dtype) => dtypesInUse.has(dtype)).map((dtype) => [dtype, dtype])),
      state: select(states.filter(([name]) => groupsInUse.some(([, group]) => group.name === name))),
    };
    const count = make("output");
    // Each title, with the rows below it.
    const titled = [];
    for (const element of box.querySelectorAll("tbody tr")) {
      if (element.className) titled.push({ element, members: [] });
      else titled.at(-1)?.members.push(element);
    }
    const offered = Object.entries(controls).filter(([key]) => key !== "dtype" || dtypesInUse.size);
    const labels = offered.map(([key, control]) => make("label", {}, key[0].toUpperCase() + key.slice(1), control));
    const filters = make("div", { className: "ks-filters" }, ...labels, count);
    box.before(filters);

    // With no dtype chosen, "No" means no kernel at all, and any other state means some dtype.
    const hasState = (coverage, dtype, state) => {
      const groups = dtype ? [groupOf(coverage, dtype)] : state === "no" ? coverage.groups.slice(0, 1) : coverage.groups;
      return groups.some((group) => group && (state ? group.name === state : group.usable));
    };

    // Once a dtype is chosen, cells show its state in place of a count.
    const showCells = (row, dtype) => {
      if ((row.dtype || "") === dtype) return;
      row.dtype = dtype;
      const cells = row.cells.map((counted, column) => {
        const group = dtype && groupOf(row.coverage[column], dtype);
        if (!group) return counted;
        const partly = row.coverage[column].partly.includes(dtype) ? [" ", make("small", {}, "not in every mix")] : [];
        return make("td", { className: "ks-" + group.name }, group.label, ...partly);
      });
      cells.forEach((cell, column) => row.element.cells[column + 1].replaceWith(cell));
    };

    // Aliases share their prefixes, which count only if a prefix is typed.
    const searched = (name, isAlias, typed) => (isAlias && !typed.includes(".") ? name.slice(name.lastIndexOf(".") + 1) : name);

    const apply = () => {
      const [name, device, dtype, state] = Object.values(controls).map((control) => control.value);
      const parts = name.toLowerCase().split(/[\s*]+/);
      controls.state.options[0].text = device || dtype ? "Any that runs" : "Any";
      let shown = 0;
      const perBody = new Map();
      for (const row of rows) {
        const columns = row.coverage.filter((_, column) => !device || devices[column] === device);
        const supported = !(device || dtype || state) || ((!dtype || row.param) && columns.some((each) => hasState(each, dtype, state)));
        const hidden = !supported || !row.names.some((own, index) => parts.every((part) => searched(own, index, part).includes(part)));
        if (!hidden) showCells(row, dtype);
        if (row.element.hidden !== hidden) row.element.hidden = hidden;
        if (row.detail) row.detail.hidden = hidden;
        shown += !hidden;
        perBody.set(row.element.parentNode, (perBody.get(row.element.parentNode) || 0) + !hidden);
      }
      for (const { element, members } of titled) element.hidden = members.every((member) => member.hidden);
      // A body that was in view while nearly empty would be laid out in full, so those past the first screen sit out one frame.
      let above = 0;
      perBody.forEach((visible, body) => {
        Object.assign(body.style, { containIntrinsicHeight: visible * 2.8 + "em", contentVisibility: above > 50 ? "hidden" : "" });
        above += visible;
      });
      requestAnimationFrame(() => setTimeout(() => perBody.forEach((_, body) => (body.style.contentVisibility = ""))));
      count.value = "Showing " + shown + " of " + rows.length;
    };

    const parameter = (key) => "ks" + (position ? position + 1 : "") + "-" + key;
    for (const [key, control] of Object.entries(controls)) {
      control.value = new URLSearchParams(location.search).get(parameter(key)) || "";
      if (control.selectedIndex < 0) control.value = "";
    }
    filters.addEventListener("input", () => {
      apply();
      box.scrollTop = 0;
      const url = new URL(location);
      for (const [key, control] of Object.entries(controls)) {
        if (control.value) url.searchParams.set(parameter(key), control.value);
        else url.searchParams.delete(parameter(key));
      }
      history.replaceState(history.state, "", url);
    });

    const describe = (row) => row.coverage.map((coverage, column) => {
      const groups = coverage.groups.flatMap((group) => [" ", make("b", { className: "ks-" + group.name }, group.label), row.param ? " " + group.dtypes.join(", ") + "." : ""]);
      const partly = coverage.partly.length ? " Not with every choice of the other params: " + coverage.partly.join(", ") + "." : "";
      return make("p", { className: "ks-aside" }, make("strong", {}, devices[column]), row.param ? " (" + row.param + "):" : ":", ...groups, partly);
    });
    for (const row of dtypesInUse.size ? rows : []) {
      const button = make("button", { type: "button", ariaLabel: "Dtypes of " + row.name, ariaExpanded: "false" });
      row.element.cells[0].prepend(button);
      row.element.addEventListener("click", (event) => {
        if (event.target.closest("a")) return;
        row.detail?.remove();
        row.detail = row.detail ? null : make("tr", { className: "ks-detail" }, make("td", { colSpan: devices.length + 1 }, ...describe(row)));
        if (row.detail) row.element.after(row.detail);
        button.ariaExpanded = String(Boolean(row.detail));
      });
    }

    // mdBook turns the page on arrow keys and opens its search on "s".
    filters.addEventListener("keydown", (event) => event.stopPropagation());
    box.addEventListener("keydown", (event) => {
      if (event.key.startsWith("Arrow") && box.scrollWidth > box.clientWidth) event.stopPropagation();
    });
    apply();
  });
});
