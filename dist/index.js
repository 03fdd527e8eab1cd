export * from './chunks/index.V7ICFJW3.cjs';
