// For simple-git. The real `debug` is slow to start, and under DEBUG=* would print git's arguments unredacted.
const silent = () => Object.assign(() => {}, { namespace: '', extend: silent });
module.exports = Object.assign(silent, { formatters: {} });
