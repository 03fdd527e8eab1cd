// For yargs, whose own `string-width` builds an Intl.Segmenter at every start. Our help has no wide characters.
export default (text) => text.length;
