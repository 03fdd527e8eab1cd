export * from './chunks/index.FE2B4RJP.cjs';
