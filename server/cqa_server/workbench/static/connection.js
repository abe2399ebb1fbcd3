// The queue's socket. It comes back by itself after the server has been away.

const RETRY_MS = 1000;

/**
 * @typedef {object} Update
 * @property {string[]} order The keys of the view's rows, ranked.
 * @property {Record<string, string>} rows HTML of those that are new or changed.
 * @property {Record<string, number>} counts
 * @property {string[]} sites
 * @property {number} unscored
 * @property {string} empty
 * @property {string} footer
 */

/**
 * @param {string} query
 * @param {(update: Update) => void} onUpdate
 * @param {() => void} onLost
 * @returns {() => void} Disconnects.
 */
export function connect(query, onUpdate, onLost) {
  /** @type {WebSocket} */
  let socket;
  let retry = 0;

  function open() {
    socket = new WebSocket(`ws://${location.host}/queue/socket?${query}`);
    socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      if (message.type === "queue") onUpdate(message);
    };
    socket.onclose = () => {
      onLost();
      retry = setTimeout(open, RETRY_MS);
    };
  }

  open();
  return () => {
    clearTimeout(retry);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
