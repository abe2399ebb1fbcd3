// Discourse forums. The page never holds a whole thread, so the forum's own JSON for it is read instead.

/** @type {Platform} */
const discourse = (() => {
  const TOPIC_PATH = /^\/t\/(?:[^/]*[^/\d][^/]*\/)?(\d+)(?:\/|$)/;
  // The lists that never hold private messages.
  const LIST_PATH = /^\/(?:$|(?:latest|new|unread|unseen|top|hot|filter)(?:\/|$)|(?:c|tags?)\/)/;
  const PRIVATE = "body.archetype-private_message, #topic-title .private-message-glyph";
  const WHISPER = 4;
  const LIKE = 2;
  const ROWS_PER_PAGE = 30;
  // Forums allow 50 requests in 10 seconds, and the page needs its share.
  const FETCH_GAP_MS = 1000;
  const FETCH_TIMEOUT_MS = 10_000;

  // Of the forum's JSON only these fields are sent. The rest tells of the reader, or is not needed.
  const TOPIC_FIELDS =
    "id title archetype created_at last_posted_at deleted_at category_id tags user_id visible closed archived " +
    "posts_count like_count op_like_count excerpt has_accepted_answer can_have_answer";
  const POST_FIELDS =
    "id post_number post_type user_id cooked created_at updated_at reply_to_post_number action_code " +
    "hidden deleted_at user_deleted accepted_answer";

  /** @type {Trimming} */
  const TRIMMING = {
    posts: ".cooked",
    without: ".topic-map, .embedded-posts, .topic-avatar, .read-state, .topic-post-badges, .posters",
    spared: ".like-count",
    emptied: ".relative-date",
    attributes: ["data-topic-id", "data-post-id", "data-user-id", "data-category-id", "data-time", "data-post"],
  };

  let nextFetch = 0;

  /** A forum can live in a subfolder. */
  function base() {
    const named = document.querySelector("meta[name='discourse-base-uri']")?.getAttribute("content");
    return named ?? document.querySelector("#data-discourse-setup")?.getAttribute("data-base-uri") ?? "";
  }

  const route = () => location.pathname.slice(base().length) || "/";
  const topicId = () => TOPIC_PATH.exec(route())?.[1];

  /** @param {string} path @returns {Promise<any>} Null if the forum does not answer with JSON. */
  async function fetchJson(path) {
    await new Promise((resolve) => setTimeout(resolve, Math.max(nextFetch - Date.now(), 0)));
    nextFetch = Date.now() + FETCH_GAP_MS;
    try {
      const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(FETCH_TIMEOUT_MS) };
      const reply = await fetch(location.origin + path, options);
      return reply.ok ? JSON.parse(await reply.text()) : null;
    } catch {
      return null;
    }
  }

  /** @param {any} item @param {string} fields */
  function pick(item, fields) {
    return item && Object.fromEntries(fields.split(" ").map((name) => [name, item[name]]));
  }

  /** @param {any[] | undefined} items @param {string} fields */
  function pickEach(items, fields) {
    return items?.map((item) => pick(item, fields));
  }

  /** @param {any} topic */
  function topicJson(topic) {
    const whispers = new Set();
    const posts = topic.post_stream.posts.flatMap((/** @type {any} */ post) => {
      if (post.post_type === WHISPER) whispers.add(post.id);
      const likes = post.actions_summary?.filter((/** @type {any} */ action) => action.id === LIKE);
      return whispers.has(post.id)
        ? []
        : [{ ...pick(post, POST_FIELDS), actions_summary: pickEach(likes, "id count") }];
    });
    const asker = topic.details?.participants?.filter((/** @type {any} */ user) => user.id === posts[0]?.user_id);
    return JSON.stringify({
      ...pick(topic, TOPIC_FIELDS),
      accepted_answer: pick(topic.accepted_answer, "post_number"),
      accepted_answers: pickEach(topic.accepted_answers, "post_number"),
      details: { participants: pickEach(asker, "id post_count") },
      post_stream: { posts, stream: topic.post_stream.stream?.filter((/** @type {number} */ id) => !whispers.has(id)) },
    });
  }

  /** @param {string} id @returns {Reader} */
  function topicReader(id) {
    /** @type {Map<string, string>} */
    const shown = new Map();
    /** @type {number | undefined} */
    let lastPost;

    /** Scrolling loads and unloads posts all the time. Only a new post, an edit or a solution is news. */
    function hasNews() {
      const parts = [...document.querySelectorAll("#topic-title h1, .topic-post article[data-post-id]")];
      const changed = parts.filter((part) => {
        const marks = part.querySelectorAll(
          ".fancy-title, .topic-status, .post-info.edits, .accepted-text, .like-count",
        );
        const [before, now] = [shown.get(part.id), Array.from(marks, (mark) => `<${mark.textContent}>`).join("")];
        shown.set(part.id, now);
        return before === undefined ? Number(part.id.replace("post_", "")) > (lastPost ?? 0) : before !== now;
      });
      return lastPost === undefined || changed.length > 0;
    }

    return async () => {
      if (!hasNews()) return [];
      const topic = await fetchJson(`${base()}/t/${id}.json`);
      const isFirst = lastPost === undefined;
      lastPost = topic?.highest_post_number ?? topic?.posts_count ?? lastPost ?? Infinity;
      if (topic?.post_stream?.posts) return topic.archetype === "private_message" ? [] : [topicJson(topic)];
      // Without the JSON, only the page can vouch that this is no private message.
      if (!isFirst || topicId() !== id || !document.body.matches(".archetype-regular")) return [];
      const parts = document.querySelectorAll("#topic-title, .topic-post:not(.whisper, :has(.whisper))");
      return [`<div>${Array.from(parts, (part) => excerptOf(part, TRIMMING)).join("")}</div>`];
    };
  }

  /** Asks for the same pages of the list as the forum's own script did. @returns {Reader} */
  function listReader() {
    const read = new Set();
    /** @type {Map<string | null, any>} */
    const fetched = new Map();
    /** @type {string | undefined} */
    let nextPage = `${base()}${route() === "/" ? "/latest" : route().replace(/\/$/, "")}.json${location.search}`;

    return async (slots) => {
      const fresh = slots.filter((slot) => !read.has(slot.id));
      for (const slot of fresh) read.add(slot.id);
      const unknown = () => fresh.filter((slot) => !fetched.has(slot.id));
      let pages = Math.ceil(unknown().length / ROWS_PER_PAGE);
      for (; pages > 0 && nextPage?.startsWith("/") && unknown().length > 0; pages--) {
        /** @type {any} */
        const list = (await fetchJson(nextPage))?.topic_list;
        for (const topic of list?.topics ?? []) fetched.set(String(topic.id), topic);
        nextPage = list?.more_topics_url;
      }
      const topics = fresh
        .map((slot) => fetched.get(slot.id))
        .filter((topic) => topic && topic.archetype !== "private_message")
        .map((topic) => ({ ...pick(topic, TOPIC_FIELDS), posters: pickEach(topic.posters, "user_id") }));
      const rows = unknown().flatMap((slot) => slot.area.closest("tr") ?? []);
      return [
        ...(topics.length > 0 ? [JSON.stringify({ topic_list: { topics } })] : []),
        ...(rows.length > 0 ? [`<table>${rows.map((row) => excerptOf(row, TRIMMING)).join("")}</table>`] : []),
      ];
    };
  }

  /** @returns {Slot[]} */
  function slots() {
    if (topicId()) {
      const heading = document.querySelector("#topic-title h1");
      // For a moment after navigation, the page still shows the previous topic.
      if (!heading?.parentElement || (heading.getAttribute("data-topic-id") ?? topicId()) !== topicId()) return [];
      const title = heading.parentElement;
      return [{ id: null, parent: title, area: title, spots: [SPOTS.bottomRight, SPOTS.belowRight, SPOTS.aboveRight] }];
    }
    // Likewise for a topic's suggestions or an inbox, whose rows can be private messages.
    if (document.querySelector(`${PRIVATE}, #topic-title, body.user-messages-page`)) return [];
    return [...document.querySelectorAll("tr.topic-list-item[data-topic-id]:not(.archetype-private_message)")].map(
      (row) => {
        const cell = row.querySelector("td.main-link") ?? row.firstElementChild ?? row;
        return {
          id: row.getAttribute("data-topic-id"),
          parent: cell,
          area: cell,
          spots: [SPOTS.bottomRight, SPOTS.topRight],
        };
      },
    );
  }

  return {
    applies: () =>
      document.querySelector("meta[name='generator'][content^='Discourse'], #data-discourse-setup") !== null,
    address() {
      // A topic's address follows the post that is scrolled to.
      if (topicId()) return document.querySelector(PRIVATE) ? null : `topic ${topicId()}`;
      return LIST_PATH.test(route()) ? route() + location.search : null;
    },
    slots,
    reader() {
      const id = topicId();
      return id ? topicReader(id) : listReader();
    },
    readsAfresh: true,
  };
})();
