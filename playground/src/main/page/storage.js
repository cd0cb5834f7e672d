/**
 * A value that the browser keeps. Where storage is blocked or full, it lasts as long as the page.
 *
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string} key
 */
function stored(area, key) {
  /** @type {string | null} */
  let unsaved = null;
  return {
    get() {
      try {
        return unsaved ?? window[area].getItem(key);
      } catch {
        return null;
      }
    },
    /**
     * @param {string} value
     * @returns {boolean} whether it will survive a reload
     */
    set(value) {
      try {
        window[area].setItem(key, value);
        unsaved = null;
      } catch {
        unsaved = value;
      }
      return unsaved === null;
    },
  };
}

export const draft = stored("localStorage", "sandwall.draft");
export const theme = stored("localStorage", "sandwall.theme");
export const token = stored("sessionStorage", "sandwall.token");
