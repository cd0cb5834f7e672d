export const SCRIPT_NAME = "main.rb";

/** How Ruby names a line of the script. */
export const PLACE = /(main\.rb:\d+)/;

/** @param {string} place such as "main.rb:3" */
export const lineOf = (place) => Number(place.slice(SCRIPT_NAME.length + 1));
