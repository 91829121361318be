// In place of static/js/panels.js: a site has no lobby and no patience.

export function showPanels() {}
export function refreshPanels() {}
