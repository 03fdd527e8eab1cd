// A CommonJS package loses its named exports when the split bundle imports it lazily, so it goes through this file.
export { GoogleAuth } from 'google-auth-library';
