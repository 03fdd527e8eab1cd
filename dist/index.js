export * from './chunks/index.ZGIJVNDX.cjs';
